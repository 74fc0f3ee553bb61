// A command, coloured, with nothing hidden, and with the parts that the engine's reasons point at marked.

import type { TextRange } from "../generated/protocol";
import { cutAt, highlight } from "./highlight";
import { visible } from "./visible";

export interface Mark {
  span: TextRange;
  tone: string;
  /** The reader is pointing at this mark's reason. */
  active: boolean;
}

/** Past this, colours cost more than they help. */
const LONGEST_COLOURED = 20_000;

export function Code({ command, marks = [] }: { command: string; marks?: Mark[] }) {
  if (command.length > LONGEST_COLOURED) return <code class="code">{visible(command)}</code>;
  const activeFirst = [...marks].sort((a, b) => Number(b.active) - Number(a.active));
  const borders = marks.flatMap(({ span }) => [span.start, span.end]);
  return (
    <code class="code">
      {cutAt(highlight(command), borders).map(({ text, kind, start }) => {
        const mark = activeFirst.find(({ span }) => span.start <= start && start < span.end);
        const marked = mark ? (mark.active ? " marked active" : " marked") : "";
        return (
          <span class={`code-${kind}${marked}`} data-tone={mark?.tone}>
            {visible(text)}
          </span>
        );
      })}
    </code>
  );
}
