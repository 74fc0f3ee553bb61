// What Belay found out about a command: its reasons, its measured effects, and the protection that
// it runs under. None of these words come from a model.

import type { EffectLine, Proposal, Undoable, Verdict } from "../generated/protocol";
import { Icon, type IconName } from "../parts/Icon";
import { status } from "../state/session";
import type { Mark } from "../text/Code";
import { shortPath } from "../text/format";
import { visible } from "../text/visible";

const EFFECT_ICONS: Record<string, IconName> = {
  read: "eye",
  write: "edit",
  delete: "trash",
  network: "globe",
  privilege: "key",
  process: "pulse",
  service: "server",
};

export const UNDO_WORDS: Record<Undoable, string> = {
  unneeded: "Nothing to undo",
  complete: "Can be undone",
  partial: "Can be partly undone",
  impossible: "Cannot be undone",
};

const UNDO_TONES: Record<Undoable, string> = {
  unneeded: "neutral",
  complete: "safe",
  partial: "moderate",
  impossible: "dangerous",
};

export function marksOf({ reasons }: Verdict, pointed: number | null): Mark[] {
  return reasons.flatMap(({ span, risk }, index) =>
    span && (risk !== "safe" || index === pointed) ? [{ span, tone: risk, active: index === pointed }] : [],
  );
}

export function Source({ proposal: { origin, provider } }: { proposal: Proposal }) {
  const sources = {
    recipe: ["book", "Recipe"],
    model: ["spark", provider],
    typed: ["terminal", "Typed by you"],
    belay: ["shield", "Offered by Belay"],
  } as const;
  const [icon, words] = sources[origin];
  return (
    <span class="meta">
      <Icon name={icon} />
      {words}
    </span>
  );
}

export function Place({ cwd, hosts }: { cwd: string; hosts: string[] }) {
  return (
    <>
      {hosts.length > 0 && (
        <span class="badge" data-tone="accent">
          <Icon name="server" />
          {visible(hosts.join(", "))}
        </span>
      )}
      <span class="meta path" title={cwd}>
        <Icon name="folder" />
        <span class="label">
          {cwd === status.peek()?.home ? "Home" : visible(shortPath(cwd, status.peek()?.home ?? ""))}
        </span>
      </span>
    </>
  );
}

export function Findings({ verdict, point }: { verdict: Verdict; point: (reason: number | null) => void }) {
  const { reasons, effects } = verdict;
  const repeatsReason = ({ text, paths }: EffectLine) =>
    paths.length === 0 && reasons.some((reason) => reason.text === text);
  return (
    <ul class="findings" aria-label="What it will do">
      {reasons.map(({ text, risk }, index) => (
        <li
          class="reason"
          data-tone={risk}
          onMouseEnter={() => point(index)}
          onMouseLeave={() => point(null)}
        >
          <Icon name={risk} />
          {visible(text)}
        </li>
      ))}
      {effects
        .filter((effect) => !repeatsReason(effect))
        .map((effect) => (
          <Effect effect={effect} />
        ))}
    </ul>
  );
}

function Effect({ effect: { kind, text, paths } }: { effect: EffectLine }) {
  return (
    <li class="effect">
      <Icon name={EFFECT_ICONS[kind] ?? "info"} />
      {paths.length === 0 ? (
        visible(text)
      ) : (
        <details open={kind === "delete" && paths.length <= 6}>
          <summary>
            {visible(text)}
            <Icon name="chevron" />
          </summary>
          <ul class="paths">
            {paths.map((path) => (
              <li>{visible(shortPath(path, status.peek()?.home ?? ""))}</li>
            ))}
          </ul>
        </details>
      )}
    </li>
  );
}

export function Protection({ verdict }: { verdict: Verdict }) {
  const { undo } = verdict;
  return (
    <dl class="protection">
      <div>
        <dt>
          <Icon name="lock" />
          {verdict.confinement}
        </dt>
        <dd>{visible(verdict.confinement_detail)}</dd>
      </div>
      {undo !== "unneeded" && (
        <div data-tone={UNDO_TONES[undo]}>
          <dt>
            <Icon name="undo" />
            {UNDO_WORDS[undo]}
          </dt>
          <dd>{visible(verdict.undo_detail)}</dd>
        </div>
      )}
    </dl>
  );
}
