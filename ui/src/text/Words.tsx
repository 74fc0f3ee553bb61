// A sentence of Belay's own, in which `this` is something to type.

import { visibleProse } from "./visible";

export function Words({ text }: { text: string }) {
  const parts = visibleProse(text).split(/`([^`\n]+)`/);
  return <span>{parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</span>;
}
