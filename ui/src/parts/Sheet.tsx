// A modal panel, and the picker that most of them are. Escape closes it and the focus goes back.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { sheet } from "../state/actions";
import { isComposing } from "../state/keys";
import { Keys } from "./Button";
import { Icon, type IconName } from "./Icon";
import { type Option, Options, steering } from "./Options";

/** Closes at once, so that whatever happens next can take the focus. */
export function closeSheet() {
  document.querySelector("dialog")?.close();
  sheet.value = null;
}

export function Sheet({
  label,
  wide,
  children,
}: {
  label: string;
  wide?: boolean;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
  });
  return (
    <dialog
      ref={dialog}
      class={wide ? "sheet wide" : "sheet"}
      aria-label={label}
      onMouseDown={(event) => {
        if (event.target === dialog.current) closeSheet();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || isComposing(event)) return;
        event.preventDefault();
        closeSheet();
      }}
    >
      {children}
    </dialog>
  );
}

interface PickerProps {
  label: string;
  icon: IconName;
  placeholder: string;
  query: string;
  onQuery: (query: string) => void;
  options: Option[];
  /** Shown when there are no options. */
  nothing: string;
  /** What Enter does while the options are still those of an earlier query. */
  early?: (() => void) | undefined;
}

export function Picker({ label, icon, placeholder, query, onQuery, options, nothing, early }: PickerProps) {
  const [selected, select] = useState(0);
  const closing = options.map((option) => ({
    ...option,
    choose: () => {
      closeSheet();
      option.choose();
    },
  }));
  const change = (text: string) => {
    select(0);
    onQuery(text);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const option = closing[selected];
    if (isComposing(event)) return;
    if (event.key === "ArrowDown") select(Math.min(selected + 1, options.length - 1));
    else if (event.key === "ArrowUp") select(Math.max(selected - 1, 0));
    else if (event.key === "Tab" && option?.completion) change(option.completion);
    else if (event.key !== "Enter") return;
    else if (!early) option?.choose();
    else {
      closeSheet();
      early();
    }
    event.preventDefault();
  };
  return (
    <Sheet label={label}>
      <div class="picker-field">
        <Icon name={icon} />
        <input
          role="combobox"
          aria-label={label}
          aria-expanded={options.length > 0}
          {...steering("picker", options, selected)}
          placeholder={placeholder}
          spellcheck={false}
          value={query}
          onInput={(event) => change(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <Keys keys="escape" />
      </div>
      <Options id="picker" label={label} options={closing} selected={selected} />
      {options.length === 0 && <p class="nothing">{nothing}</p>}
    </Sheet>
  );
}
