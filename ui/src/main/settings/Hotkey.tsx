// Records the global hotkey, and says when the system has not granted it.

import { useState } from "preact/hooks";
import { Keys } from "../../parts/Button";
import { Icon } from "../../parts/Icon";
import { environment } from "../../state/environment";
import { attempt } from "../../state/faults";
import { asHotkey } from "../../state/keys";
import { Words } from "../../text/Words";
import { Row } from "./controls";
import { change, text } from "./values";

export function HotkeyRecorder() {
  const [recording, setRecording] = useState(false);
  const keys = text("ui.hotkey");
  const onKeyDown = (event: KeyboardEvent) => {
    if (!recording || event.key === "Tab") return;
    event.preventDefault();
    const recorded = asHotkey(event) ?? (event.key === "Backspace" ? "" : null);
    if (recorded !== null) attempt(change({ "ui.hotkey": recorded }));
    if (recorded !== null || event.key === "Escape") setRecording(false);
  };
  return (
    <Row
      label="Hotkey"
      help={recording ? "Backspace turns it off. Escape keeps it." : "Shows the popup from any app."}
    >
      {(id) => (
        <button
          id={id}
          type="button"
          class="input recorder"
          title={`${keys || "Off"}. Press to record another.`}
          aria-pressed={recording}
          onClick={(event) => {
            event.currentTarget.focus();
            setRecording(true);
          }}
          onBlur={() => setRecording(false)}
          onKeyDown={onKeyDown}
        >
          {recording ? "Press the keys…" : keys ? <Keys keys={keys} /> : "Off"}
        </button>
      )}
    </Row>
  );
}

export function HotkeyFault() {
  const hotkey = environment.value?.hotkey;
  if (hotkey?.state !== "unavailable") return null;
  return (
    <div class="callout hotkey" data-tone="moderate" role="status">
      <Icon name="moderate" />
      <div class="words">
        <p>{hotkey.message}</p>
        <p class="hint">
          <Words text={hotkey.hint} />
        </p>
      </div>
    </div>
  );
}
