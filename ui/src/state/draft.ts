// The text in the window's field. It outlives views and conversations, and only the user's own
// sending clears it.

import { signal } from "@preact/signals";
import { createRef } from "preact";

export const draft = signal("");
export const field = createRef<HTMLTextAreaElement>();

export function focusField() {
  field.current?.focus();
}

/** Puts text at the caret, as a word of its own. */
export function insert(text: string) {
  const at = field.current?.selectionEnd ?? draft.value.length;
  const before = draft.value.slice(0, at);
  draft.value = `${before}${/\S$/.test(before) ? " " : ""}${text} ${draft.value.slice(at)}`;
  focusField();
}
