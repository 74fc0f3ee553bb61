// Changed files and their diffs.

import { useMemo, useState } from "preact/hooks";
import type { ChangeKind, FileChange } from "../generated/protocol";
import { Button } from "../parts/Button";
import { status } from "../state/session";
import { count, pathIn } from "../text/format";
import { nest } from "../text/nesting";
import { visible } from "../text/visible";

const KINDS: Record<ChangeKind, [word: string, tone: string]> = {
  created: ["Created", "safe"],
  modified: ["Changed", "moderate"],
  deleted: ["Deleted", "dangerous"],
  renamed: ["Renamed", "accent"],
  metadata: ["Touched", "neutral"],
};

const FIRST = 6;
const MORE = 500;

interface Props {
  changes: FileChange[];
  /** Paths under this folder are shown relative to it. */
  cwd: string;
  restore?: ((path: string) => void) | undefined;
}

export function ChangeList({ changes, cwd, restore }: Props) {
  const [shown, setShown] = useState(FIRST);
  const rows = useMemo(() => nest(changes), [changes]);
  if (changes.length === 0) return null;
  const short = (path: string) => visible(pathIn(path, cwd, status.peek()?.home ?? ""));
  const hidden = rows.length - shown;
  return (
    <>
      <ul class="changes" aria-label="Changed files">
        {rows.slice(0, shown).map(({ change, inside }) => (
          <Row key={change.path} change={change} inside={inside} cwd={cwd} short={short} restore={restore} />
        ))}
      </ul>
      {hidden > 0 && (
        <Button
          label={`Show ${count(Math.min(hidden, MORE), "more path")}`}
          icon="down"
          run={() => setShown(shown + MORE)}
        />
      )}
    </>
  );
}

function Row({
  change,
  inside,
  cwd,
  short,
  restore,
}: {
  change: FileChange;
  inside: FileChange[];
  cwd: string;
  short: (path: string) => string;
  restore: Props["restore"];
}) {
  const [open, setOpen] = useState(false);
  const [word, tone] = KINDS[change.kind];
  const name = short(change.path) + (change.is_folder ? "/" : "");
  return (
    <li>
      <div class="change">
        <span class="kind" data-tone={tone}>
          {word}
        </span>
        <span class="name">
          {change.from && <span class="from">{short(change.from)} → </span>}
          {name}
        </span>
        {inside.length > 0 && (
          <Button
            label={`${inside.length.toLocaleString("en")} inside`}
            pressed={open}
            run={() => setOpen(!open)}
          />
        )}
        {change.diff && <Button label="Diff" pressed={open} run={() => setOpen(!open)} />}
        {restore && <Button bare icon="undo" label={`Undo only ${name}`} run={() => restore(change.path)} />}
      </div>
      {open && inside.length > 0 && (
        <div class="inside">
          <ChangeList changes={inside} cwd={cwd} restore={restore} />
        </div>
      )}
      {open && change.diff && <Diff text={change.diff} />}
    </li>
  );
}

const LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ text }: { text: string }) {
  // The lines before the first hunk only repeat the file's name.
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/\n$/, "")
    .split("\n");
  return (
    <pre class="diff" tabIndex={0}>
      {lines.map((line) => (
        <span class={LINES[line.charAt(0)]}>
          {visible(line.replace(/\r$/, ""))}
          {"\n"}
        </span>
      ))}
    </pre>
  );
}
