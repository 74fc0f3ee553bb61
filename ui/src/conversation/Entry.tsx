// One entry of a transcript.

import type { Body, Item, Run, Suggestion } from "../generated/protocol";
import { Icon } from "../parts/Icon";
import { Fault } from "../parts/States";
import { draft, focusField } from "../state/draft";
import { Markdown } from "../text/Markdown";
import { visible, visibleProse } from "../text/visible";
import { Words } from "../text/Words";
import { Card } from "./Card";
import { RunBlock } from "./RunBlock";
import { SettledCard } from "./SettledCard";

interface Props {
  item: Item;
  before: Item | undefined;
  after: Item | undefined;
  /** Whether the keys act on it. */
  live: boolean;
}

export function Entry({ item: { id, body }, before, after, live }: Props) {
  switch (body.type) {
    case "request":
      return <h2 class="request">{visibleProse(body.text)}</h2>;
    case "reply":
      return <Reply reply={body} />;
    case "proposal":
      if (live && (body.state === "waiting" || body.state === "blocked"))
        return <Card id={id} proposal={body} />;
      // A proposal that ran is the head of its run's block.
      return after?.body.type === "run" && ran(body) ? null : <SettledCard proposal={body} />;
    case "run":
      if (isQuietConnection(body) && !(before && ran(before.body))) {
        return (
          <p class="aside-line">
            <Icon name="server" />
            Connected to {visible(body.host ?? "")}
          </p>
        );
      }
      return <RunBlock run={body} proposal={before && ran(before.body) ? before.body : null} live={live} />;
    case "tool":
      return (
        <p class="aside-line" data-tone={body.failed ? "dangerous" : "neutral"}>
          <Icon name={body.failed ? "close" : "check"} />
          {visible(body.summary)}
          {body.failed && " (failed)"}
        </p>
      );
    case "notice":
      return (
        <div class="notice">
          <p class="aside-line">
            <Icon name="info" />
            <Words text={body.text} />
          </p>
          {body.suggestions.length > 0 && <Nearest suggestions={body.suggestions} />}
        </div>
      );
    case "error":
      return <Fault error={body.error} />;
  }
}

function ran(body: Body): body is Extract<Body, { type: "proposal" }> & { state: "approved" | "allowed" } {
  return body.type === "proposal" && (body.state === "approved" || body.state === "allowed");
}

/** Connecting is a run, since SSH may ask questions. When it asked none, there is nothing to see. */
function isQuietConnection({ command, host, exit_code, output }: Run): boolean {
  return (
    host !== null && command === `ssh ${host.split("@").at(-1) ?? ""}` && exit_code === 0 && !output.trim()
  );
}

function Reply({
  reply: { text, reasoning, streaming, usage },
}: {
  reply: Extract<Body, { type: "reply" }>;
}) {
  if (!text && !reasoning) return null;
  return (
    <div class="reply" aria-busy={streaming}>
      {reasoning && (
        <details class="reasoning">
          <summary>
            <Icon name="chevron" />
            {streaming && !text ? "Thinking…" : "Reasoning"}
          </summary>
          <p>{visibleProse(reasoning)}</p>
        </details>
      )}
      {text && <Markdown text={text} />}
      {text && usage && (
        <p class="usage">
          {usage.input.toLocaleString("en")} tokens in
          {usage.cached > 0 && ` (${usage.cached.toLocaleString("en")} cached)`},{" "}
          {usage.output.toLocaleString("en")} out
        </p>
      )}
    </div>
  );
}

/** A choice goes to the field, since its example path or port is rarely the one that was meant. */
function Nearest({ suggestions }: { suggestions: Suggestion[] }) {
  const take = (request: string) => {
    draft.value = request;
    focusField();
  };
  return (
    <ul class="nearest" aria-label="Requests to try">
      {suggestions.map(({ request, command }) => (
        <li>
          <button type="button" onClick={() => take(request)}>
            <Icon name="book" />
            <span class="label">{visible(request)}</span>
            <code>{visible(command)}</code>
          </button>
        </li>
      ))}
    </ul>
  );
}
