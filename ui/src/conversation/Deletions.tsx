// The paths that a proposal deletes, each with a box to leave it out. The app writes the narrower
// command, which the card then treats as any other edit.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Deletion } from "../generated/protocol";
import { moveFocus } from "../parts/rows";
import { status } from "../state/session";
import { pathIn } from "../text/format";
import { visible } from "../text/visible";

interface Props {
  all: Deletion[];
  cwd: string;
  chosen: string[];
  choose: (paths: string[]) => void;
  keep: () => void;
  cancel: () => void;
}

export function Deletions({ all, cwd, chosen, choose, keep, cancel }: Props) {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => list.current?.querySelector("input")?.focus(), []);
  const toggle = (path: string) =>
    choose(chosen.includes(path) ? chosen.filter((other) => other !== path) : [...chosen, path]);
  const onKeyDown = (event: KeyboardEvent) => {
    moveFocus(event, "input");
    if (event.key === "Enter") keep();
    else if (event.key === "Escape") cancel();
    else return;
    event.preventDefault();
  };
  return (
    <section class="deletions" aria-label="Paths to delete">
      <h3 role="status">
        Deleting {chosen.length} of {all.length}
        <span class="meta">Space leaves one out</span>
      </h3>
      <ul ref={list} onKeyDown={onKeyDown}>
        {all.map(({ path, about }) => (
          <li key={path}>
            <label>
              <input type="checkbox" checked={chosen.includes(path)} onChange={() => toggle(path)} />
              <span class="name">{visible(pathIn(path, cwd, status.peek()?.home ?? ""))}</span>
              <span class="meta">{chosen.includes(path) ? visible(about) : "Stays"}</span>
            </label>
          </li>
        ))}
      </ul>
    </section>
  );
}
