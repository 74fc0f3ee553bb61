// The state of the set-up, with a remedy for each fault.

import * as backend from "../../backend";
import type { Check } from "../../generated/protocol";
import { Button } from "../../parts/Button";
import { Icon } from "../../parts/Icon";
import { Await } from "../../parts/States";
import { environment } from "../../state/environment";
import { useLoad } from "../../state/load";
import { caps } from "../../state/keys";
import { sentence } from "../../text/format";
import { visible } from "../../text/visible";
import { Words } from "../../text/Words";
import { Group } from "./controls";

const LOOKS = {
  ok: ["check", "safe", "Fine"],
  warning: ["moderate", "moderate", "Warning"],
  failed: ["close", "dangerous", "Failed"],
} as const;

function hotkeyCheck(): Check {
  const hotkey = environment.value?.hotkey;
  const name = "hotkey";
  if (hotkey?.state === "working")
    return { name, status: "ok", detail: caps(hotkey.keys).join(" "), remedy: null };
  if (hotkey?.state === "unavailable")
    return { name, status: "failed", detail: hotkey.message, remedy: hotkey.hint };
  return {
    name,
    status: "warning",
    detail: hotkey?.state === "off" ? "Turned off" : "The desktop has not answered yet",
    remedy: null,
  };
}

export function Doctor() {
  const checks = useLoad(backend.doctor, []);
  return (
    <>
      <Group title="Doctor">
        <Await data={checks} label="Checking the set-up…">
          {(all) =>
            [...all, hotkeyCheck()].map(({ name, status, detail, remedy }) => {
              const [icon, tone, word] = LOOKS[status];
              return (
                <div class="setting check">
                  <div class="words">
                    <h3>{name}</h3>
                    <p>{visible(sentence(detail))}</p>
                    {remedy && (
                      <p class="remedy">
                        <Words text={remedy} />
                      </p>
                    )}
                  </div>
                  <span class="badge" data-tone={tone}>
                    <Icon name={icon} />
                    {word}
                  </span>
                </div>
              );
            })
          }
        </Await>
      </Group>
      <div class="buttons">
        <Button
          label="Check again"
          icon="again"
          look="outlined"
          disabled={!checks.fresh}
          run={checks.reload}
        />
      </div>
    </>
  );
}
