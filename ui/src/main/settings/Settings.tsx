// The settings. They edit config.toml in place, and follow edits made to it elsewhere.

import type { ComponentType } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as backend from "../../backend";
import { Button } from "../../parts/Button";
import { Icon, type IconName } from "../../parts/Icon";
import { Await } from "../../parts/States";
import { settingsVersion } from "../../state/environment";
import { attempt } from "../../state/faults";
import { useLoad } from "../../state/load";
import { moveFocus } from "../../parts/rows";
import { type Section, section } from "../view";
import { Doctor } from "./Doctor";
import { Plugins } from "./Plugins";
import { Providers } from "./Providers";
import { General, Limits, Records, Safety } from "./sections";
import { settings } from "./values";

const SECTIONS: Record<Section, [IconName, ComponentType]> = {
  General: ["settings", General],
  Providers: ["spark", Providers],
  "MCP servers": ["server", Plugins],
  Safety: ["shield", Safety],
  "Shell and limits": ["terminal", Limits],
  "History and notes": ["clock", Records],
  Doctor: ["pulse", Doctor],
};

export function Settings() {
  const read = useLoad(async () => (settings.value = await backend.settings()), [settingsVersion.value]);
  const tabs = useRef<HTMLElement>(null);
  const [, Body] = SECTIONS[section.value];
  useLayoutEffect(() => tabs.current?.querySelector<HTMLElement>("[aria-current]")?.focus(), []);
  return (
    <div class="view">
      <header class="top">
        <h1>Settings</h1>
        <span class="gap" />
        <Button label="Open config.toml" icon="file" run={() => attempt(backend.openConfig("file"))} />
      </header>
      <div class="settings">
        <nav aria-label="Settings" ref={tabs} onKeyDown={(event) => moveFocus(event, ".link")}>
          {Object.entries(SECTIONS).map(([name, [icon]]) => (
            <button
              type="button"
              class="link"
              aria-current={name === section.value ? "page" : undefined}
              onClick={() => (section.value = name as Section)}
            >
              <Icon name={icon} />
              <span class="label">{name}</span>
            </button>
          ))}
        </nav>
        <div class="page" key={section.value}>
          <Await data={read}>{() => <Body />}</Await>
        </div>
      </div>
    </div>
  );
}
