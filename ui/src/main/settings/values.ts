// The settings as the page knows them. A control shows only what the file says: after each change,
// accepted or not, they are read again.

import { signal } from "@preact/signals";
import * as backend from "../../backend";
import { refreshEnvironment } from "../../state/environment";
import { attempt } from "../../state/faults";

export const settings = signal<backend.Settings>({});

function lookUp(key: string): unknown {
  const step = (at: unknown, name: string) =>
    typeof at === "object" && at ? (at as backend.Settings)[name] : undefined;
  return key.split(".").reduce(step, settings.value);
}

export function text(key: string): string {
  const value = lookUp(key);
  if (Array.isArray(value)) return value.join("\n");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export const isOn = (key: string) => lookUp(key) === true;

/** Settles when `settings` is up to date again. Says whether the change was made. */
export async function change(changes: Record<string, backend.Setting>): Promise<boolean> {
  const changing = backend.setSettings(changes);
  attempt(changing);
  const made = await changing.catch(() => false);
  settings.value = await backend.settings();
  await refreshEnvironment();
  return made;
}
