// A list of choices that a text field steers: the field keeps the focus, and the arrows move in it.

import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

export interface Option {
  icon: IconName;
  label: ComponentChild;
  detail?: ComponentChild;
  aside?: ComponentChild;
  /** What Tab puts in the field. */
  completion?: string;
  choose: () => void;
}

/** The attributes that tie a field to the list with this id. */
export function steering(id: string, options: Option[], selected: number) {
  return {
    "aria-controls": options.length > 0 ? id : undefined,
    "aria-activedescendant": options[selected] ? `${id}-${selected}` : undefined,
    "aria-autocomplete": "list",
  } as const;
}

export function Options({
  id,
  label,
  options,
  selected,
}: {
  id: string;
  label: string;
  options: Option[];
  selected: number;
}) {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => list.current?.children[selected]?.scrollIntoView({ block: "nearest" }), [selected]);
  if (options.length === 0) return null;
  return (
    <ul class="options" id={id} role="listbox" aria-label={label} ref={list}>
      {options.map((option, index) => (
        <li
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === selected}
          onMouseDown={(event) => event.preventDefault()}
          onClick={option.choose}
        >
          <Icon name={option.icon} />
          <span class="label">{option.label}</span>
          <span class="detail">{option.detail}</span>
          <span class="aside">{option.aside}</span>
        </li>
      ))}
    </ul>
  );
}
