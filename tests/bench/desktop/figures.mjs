// The lines that a benchmark prints.

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const median = (values) => quantile(values, 0.5);

/** `peer` is null for a figure that stands alone. */
export function report(label, ours, peer, unit, goal) {
  const shown = (value) => `${Number(value.toPrecision(3))}${unit}`;
  const ratio = peer ? (ours / peer).toFixed(2) : "-";
  console.log([label, shown(ours), peer === null ? "-" : shown(peer), ratio, goal].join("\t"));
}
