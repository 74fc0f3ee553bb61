// Buttons, and the key caps that teach their shortcuts.

import { useAction } from "../state/actions";
import { caps } from "../state/keys";
import { Icon, type IconName } from "./Icon";

export function Keys({ keys }: { keys: string }) {
  return (
    <span class="keys" aria-hidden="true">
      {caps(keys).map((cap) => (
        <kbd>{cap}</kbd>
      ))}
    </span>
  );
}

interface Props {
  label: string;
  icon?: IconName;
  look?: "quiet" | "outlined" | "primary" | "danger";
  /** Only the icon is shown; the label is for the tooltip and screen readers. */
  bare?: boolean;
  /** A shorter text than the label. */
  text?: string;
  keys?: string | undefined;
  showKeys?: boolean;
  pressed?: boolean;
  disabled?: boolean;
  run: () => void;
}

export function Button({
  label,
  icon,
  look = "quiet",
  bare,
  text,
  keys,
  showKeys,
  pressed,
  disabled,
  run,
}: Props) {
  return (
    <button
      type="button"
      class={`button ${look}${bare ? " bare" : ""}`}
      title={keys ? `${label} (${caps(keys).join(" ")})` : bare || text ? label : undefined}
      aria-label={bare ? label : undefined}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={run}
    >
      {icon && !showKeys && <Icon name={icon} />}
      {!bare && <span class="label">{text ?? label}</span>}
      {keys && showKeys && <Keys keys={keys} />}
    </button>
  );
}

/** A button that, while `live`, also answers to its keys and is listed in the palette. */
export function ActionButton({ live = true, ...button }: Props & { icon: IconName; live?: boolean }) {
  useAction(button, live && !button.disabled);
  return <Button {...button} keys={live ? button.keys : undefined} />;
}
