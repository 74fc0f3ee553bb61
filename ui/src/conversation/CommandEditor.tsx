// Edits a command in place: a field with invisible text lies exactly over the coloured command.

import { useLayoutEffect, useRef } from "preact/hooks";
import { isComposing } from "../state/keys";
import { Code, type Mark } from "../text/Code";

interface Props {
  command: string;
  marks: Mark[];
  onInput: (command: string) => void;
  keep: () => void;
  cancel: () => void;
}

export function CommandEditor({ command, marks, onInput, keep, cancel }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(command.length, command.length);
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (event.key === "Enter" && !event.shiftKey) keep();
    else if (event.key === "Escape") cancel();
    else return;
    event.preventDefault();
  };
  return (
    <div class="editor">
      <div aria-hidden="true">
        <Code command={`${command} `} marks={marks} />
      </div>
      <textarea
        ref={field}
        aria-label="Command"
        spellcheck={false}
        autocapitalize="off"
        autocorrect="off"
        value={command}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
