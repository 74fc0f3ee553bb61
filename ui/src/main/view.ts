// Which of the main window's views is shown.

import { signal } from "@preact/signals";
import type { View } from "../backend";
import { focusField } from "../state/draft";
import { attach, send, startNew, status } from "../state/session";

export type Section =
  "General" | "Providers" | "Safety" | "Shell and limits" | "History and notes" | "Doctor";

export const view = signal<View>("conversation");
export const section = signal<Section>("General");

export function show(next: View) {
  view.value = next;
  if (next === "conversation") focusField();
}

export function showSettings(at: Section) {
  section.value = at;
  show("settings");
}

export function newConversation() {
  void startNew().then(() => show("conversation"));
}

export function openConversation(id: number) {
  if (status.value?.conversation === id) show("conversation");
  else void attach({ type: "conversation", id }).then(() => show("conversation"));
}

/** Proposes a past command afresh, where it ran before. It needs no model, and a new approval. */
export async function runAgain(command: string, cwd: string, host: string | null) {
  await startNew(host ? [host] : []);
  show("conversation");
  if (!status.value) return;
  if (status.value.cwd !== cwd) send({ type: "set_folder", path: cwd });
  send({ type: "exec", command });
}
