// The field. Enter sends what is in it; only when it is empty does Enter act on a proposal, so a key
// meant for a draft never reaches one.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import * as backend from "../backend";
import type { Suggestion } from "../generated/protocol";
import { Icon } from "../parts/Icon";
import { useOptions } from "../parts/offers";
import { type Option, Options, steering } from "../parts/Options";
import { actions, useAction } from "../state/actions";
import { draft, field, focusField } from "../state/draft";
import { say } from "../state/faults";
import { isComposing } from "../state/keys";
import { isRepeat } from "../state/repeat";
import { isEmpty, items, phase, running, send } from "../state/session";
import { visible } from "../text/visible";

const MOST_SUGGESTIONS = 6;

const PLACEHOLDERS = {
  idle: "Describe a task, or type ! and a command",
  thinking: "Working…",
  deciding: "Press Enter to go on, or ask for a change",
  running: "Running…",
};

export function submit(text: string) {
  if (!text.trim() || text.trim() === "!") return;
  if (running.value) {
    say("A command is still running. Stop it first, or press F6 to type into it.", true);
    return;
  }
  send({ type: "ask", text });
  draft.value = "";
  focusField();
}

function asOption({ origin, title, request, command }: Suggestion): Option {
  const recipe = origin === "recipe";
  return {
    icon: recipe ? "book" : "clock",
    label: visible(title),
    detail: title !== command && <code>{visible(command)}</code>,
    aside: recipe ? "Recipe" : "History",
    completion: request,
    choose: () => submit(request),
  };
}

/** `children` sit beside the field. */
export function Composer({ children }: { children?: ComponentChildren }) {
  const text = draft.value;
  const [dismissed, setDismissed] = useState(false);
  // A follow-up is about the conversation, which the recipes' names would only cover up.
  const suits = (typed: string) =>
    typed.trim().length > 1 && !dismissed && (isEmpty.value || typed.startsWith("!"));
  const offer = async (typed: string) =>
    suits(typed) ? (await backend.suggest(typed)).slice(0, MOST_SUGGESTIONS).map(asOption) : [];
  const wanted = suits(text);
  const list = useOptions(draft, offer, -1, wanted);
  const options = wanted ? list.options : [];
  const selecting = wanted && list.selecting;
  const cancel = () => send({ type: "cancel" });

  useAction(
    { label: "Cancel the request", icon: "stop", keys: "mod+.", run: cancel },
    phase.value === "thinking",
  );
  useLayoutEffect(focusField, []);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    element.style.height = "";
    if (text) element.style.height = `${element.scrollHeight}px`;
  }, [text]);

  const change = (next: string) => {
    list.type(next);
    setDismissed(false);
  };
  const enter = () => {
    if (selecting || list.isWaiting())
      list.take((option) => (option ? option.choose() : submit(draft.value)));
    else if (draft.value) submit(draft.value);
    else
      actions()
        .find(({ keys }) => keys === "enter")
        ?.run();
  };
  const recall = () => {
    const body = items.value.findLast((item) => item.body.type === "request")?.body;
    if (body?.type === "request") change(body.text);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    const busy = phase.value === "thinking" || phase.value === "running";
    if (event.key === "Enter" && !event.shiftKey) {
      if (!isRepeat(event)) enter();
    } else if (event.key === "ArrowDown" && wanted && (options.length > 0 || !list.fresh)) list.move(1);
    else if (event.key === "ArrowUp" && selecting) list.move(-1);
    else if (event.key === "ArrowUp" && !text) recall();
    else if (event.key === "Tab" && selecting) list.complete();
    else if (event.key === "c" && event.ctrlKey && busy && !text) cancel();
    else {
      if (event.key === "Escape") setDismissed(true);
      return;
    }
    event.preventDefault();
  };

  return (
    <div class="composer">
      <div class={text.startsWith("!") ? "field typed" : "field"}>
        <Icon name={text.startsWith("!") ? "terminal" : "chevron"} />
        <textarea
          id="request"
          ref={field}
          rows={1}
          aria-label="Request"
          {...steering("suggestions", options, list.selected)}
          placeholder={PLACEHOLDERS[phase.value]}
          spellcheck={false}
          autocapitalize="off"
          autocorrect="off"
          value={text}
          onInput={(event) => change(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {children}
      </div>
      <Options id="suggestions" label="Suggestions" options={options} selected={list.selected} />
    </div>
  );
}
