// Tells a held key from a fresh press. When a dialog takes the keyboard before a key is let go,
// WebKitGTK never sees the release, and marks the next press of that key as a repeat.

let pressedSinceFocus = false;

export function listenForFocus() {
  addEventListener("focus", () => (pressedSinceFocus = false));
}

/** Call it once for each key event that would act. */
export function isRepeat(event: KeyboardEvent): boolean {
  const repeats = event.repeat && pressedSinceFocus;
  pressedSinceFocus = true;
  return repeats;
}
