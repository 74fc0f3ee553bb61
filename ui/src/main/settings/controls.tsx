// The rows that settings are made of, each tied to one key of config.toml.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import type { Setting } from "../../backend";
import { attempt, say } from "../../state/faults";
import { isComposing } from "../../state/keys";
import { change, isOn, text } from "./values";

interface Labelled {
  label: string;
  help?: string | undefined;
}

export function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="group">
      <h2>{title}</h2>
      <div class="card">{children}</div>
    </section>
  );
}

/** `children` get the id that the label points at. */
export function Row({ label, help, children }: Labelled & { children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="setting">
      <div class="words">
        <label for={id}>{label}</label>
        {help && <p>{help}</p>}
      </div>
      <div class="control">{children(id)}</div>
    </div>
  );
}

export function Switch({ name, ...words }: Labelled & { name: string }) {
  const on = isOn(name);
  return (
    <Row {...words}>
      {(id) => (
        <button
          id={id}
          type="button"
          class="switch"
          role="switch"
          aria-checked={on}
          onClick={() => attempt(change({ [name]: !on }))}
        />
      )}
    </Row>
  );
}

export function Choice({
  name,
  choices,
  also = {},
  ...words
}: Labelled & { name: string; choices: Record<string, string>; also?: Record<string, Setting> }) {
  const choose = (select: HTMLSelectElement) =>
    attempt(change({ ...also, [name]: select.value }).then(() => (select.value = text(name))));
  return (
    <Row {...words}>
      {(id) => (
        <span class="select">
          <select id={id} class="input" value={text(name)} onChange={(event) => choose(event.currentTarget)}>
            {Object.entries(choices).map(([value, label]) => (
              <option value={value}>{label}</option>
            ))}
          </select>
        </span>
      )}
    </Row>
  );
}

interface FieldProps extends Labelled {
  name: string;
  kind?: "text" | "number" | "lines";
  placeholder?: string | undefined;
  suggestions?: string[] | undefined;
}

/** Saves on Enter, or on leaving it. */
export function Field({ name, kind = "text", placeholder, suggestions, ...words }: FieldProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const [saving, setSaving] = useState<string | null>(null);
  const value = typed ?? saving ?? text(name);
  const save = () => {
    const trimmed = value.trim();
    setTyped(null);
    if (typed === null || trimmed === text(name)) return;
    if (kind === "number" && !/^(\d+(\.\d+)?)?$/.test(trimmed)) {
      say(`${words.label} must be a number.`, true);
      return;
    }
    const lines = trimmed.split("\n").map((line) => line.trim());
    const parsed = { text: trimmed, number: trimmed ? Number(trimmed) : null, lines: lines.filter(Boolean) }[
      kind
    ];
    setSaving(value);
    attempt(change({ [name]: parsed }).finally(() => setSaving(null)));
  };
  const shared = {
    class: `input ${kind}`,
    value,
    placeholder,
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) => setTyped(event.currentTarget.value),
    onBlur: save,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !isComposing(event)) save();
  };
  return (
    <Row {...words}>
      {(id) =>
        kind === "lines" ? (
          <textarea id={id} rows={Math.min(8, Math.max(2, value.split("\n").length))} {...shared} />
        ) : (
          <>
            <input id={id} list={suggestions && `${id}-list`} onKeyDown={onKeyDown} {...shared} />
            {suggestions && (
              <datalist id={`${id}-list`}>
                {suggestions.map((suggestion) => (
                  <option value={suggestion} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </Row>
  );
}
