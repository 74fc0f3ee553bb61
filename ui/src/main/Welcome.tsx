// An empty conversation, which is also the first run: what to try, and how to get a model.

import logo from "../../../icons/icon.svg";
import * as backend from "../backend";
import { submit } from "../conversation/Composer";
import { Button, Keys } from "../parts/Button";
import { Icon, type IconName } from "../parts/Icon";
import { activeProvider, environment, settingsVersion } from "../state/environment";
import { useLoad } from "../state/load";
import { HotkeyFault } from "./settings/Hotkey";
import { LocalModelButton } from "./settings/LocalModels";
import { showSettings } from "./view";

const EXAMPLES: [IconName, string][] = [
  ["globe", "What is using port 8080?"],
  ["folder", "Show the 10 largest files here"],
  ["pulse", "What is using the most memory?"],
  ["server", "How much disk space is free?"],
];

export function Welcome() {
  const hotkey = environment.value?.hotkey;
  return (
    <div class="welcome">
      <img src={logo} alt="" width={56} height={56} />
      <h2>What do you want to do?</h2>
      <p>
        Say it in plain words. You see what the command will really do before it runs, and you can undo its
        changes to files.
      </p>
      <ul class="examples" aria-label="Examples">
        {EXAMPLES.map(([icon, request]) => (
          <li>
            <button type="button" onClick={() => submit(request)}>
              <Icon name={icon} />
              {request}
            </button>
          </li>
        ))}
      </ul>
      <ModelOffer />
      <HotkeyFault />
      <p class="anywhere">
        {hotkey?.state === "working" && (
          <>
            Ask from any app with <Keys keys={hotkey.keys} />
            <span class="unseen">{hotkey.keys}</span>
          </>
        )}
      </p>
    </div>
  );
}

function ModelOffer() {
  const local = useLoad(backend.localModels, [settingsVersion.value]);
  if (activeProvider.value?.name !== "builtin") return null;
  const recommended = local.value?.find((model) => model.recommended);
  return (
    <div class="callout offer" data-tone="accent">
      <Icon name="spark" />
      <div class="words">
        <p>Using the built-in recipes</p>
        <p class="hint">
          A model can take on harder tasks.
          {recommended && ` The local one is ${recommended.title}, under ${recommended.licence}.`}
        </p>
      </div>
      {recommended && <LocalModelButton model={recommended} label="Get a local model" />}
      <Button label="Connect…" look="outlined" run={() => showSettings("Providers")} />
    </div>
  );
}
