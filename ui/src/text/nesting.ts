// Folds the paths in a folder that came or went whole under that folder, so that a list of changes
// shows what happened before it shows every file.

import type { FileChange } from "../generated/protocol";

export interface Nested {
  change: FileChange;
  inside: FileChange[];
}

export function nest(changes: FileChange[]): Nested[] {
  const all = changes.map((change): Nested => ({ change, inside: [] }));
  const isWhole = ({ change }: Nested) => change.is_folder && ["created", "deleted"].includes(change.kind);
  const folders = new Map(all.filter(isWhole).map((folder) => [folder.change.path, folder]));
  return all.filter(({ change }) => {
    for (const separator of change.path.matchAll(/[\\/]/g)) {
      const folder = folders.get(change.path.slice(0, separator.index));
      if (folder?.change.kind !== change.kind) continue;
      folder.inside.push(change);
      return false;
    }
    return true;
  });
}
