// Which of the main window's views is shown.

import { signal } from "@preact/signals";
import type { View } from "../backend";
import { focusField } from "../state/draft";
import { attach, startNew, status } from "../state/session";

export type Section =
  "General" | "Providers" | "MCP servers" | "Safety" | "Shell and limits" | "History and notes" | "Doctor";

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
