// The arrow keys in a list.

/** Moves the focus to the next or previous match of `selector` inside the element that is listening. */
export function moveFocus(event: KeyboardEvent, selector: string) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !(event.currentTarget instanceof Element)) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = stops.findIndex((stop) => stop === event.target);
  if (at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
