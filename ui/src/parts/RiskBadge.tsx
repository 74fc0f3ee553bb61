// A risk, by word and icon as well as colour.

import type { Risk } from "../generated/protocol";
import { Icon } from "./Icon";

export const RISK_WORDS: Record<Risk, string> = {
  safe: "Safe",
  moderate: "Moderate",
  dangerous: "Dangerous",
  blocked: "Blocked",
};

export function RiskBadge({ risk }: { risk: Risk }) {
  return (
    <span class="badge risk" data-tone={risk}>
      <Icon name={risk} />
      {RISK_WORDS[risk]}
    </span>
  );
}
