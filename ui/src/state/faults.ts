// Short messages that belong to no conversation, and the one shape that every fault takes.

import { signal } from "@preact/signals";
import type { BelayError } from "../generated/protocol";

export const toast = signal<{ text: string; failed: boolean } | null>(null);

let timer: ReturnType<typeof setTimeout> | undefined;

export function say(text: string, failed = false) {
  toast.value = { text, failed };
  clearTimeout(timer);
  timer = setTimeout(() => (toast.value = null), failed ? 10_000 : 2500);
}

export function asError(thrown: unknown): BelayError {
  if (typeof thrown === "object" && thrown && "code" in thrown && "hint" in thrown)
    return thrown as BelayError;
  return { code: "page", message: thrown instanceof Error ? thrown.message : String(thrown), hint: null };
}

export function report(thrown: unknown) {
  const { message, hint } = asError(thrown);
  say(hint ? `${message.replace(/[^.?!]$/, "$&.")} ${hint}` : message, true);
}

/** Lets work go on by itself, and tells the user if it fails. */
export function attempt(work: Promise<unknown>) {
  work.catch(report);
}

export function copy(text: string) {
  attempt(navigator.clipboard.writeText(text).then(() => say("Copied")));
}
