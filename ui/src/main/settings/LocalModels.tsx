// Models that run on this computer.

import * as backend from "../../backend";
import type { LocalModel } from "../../generated/protocol";
import { Await } from "../../parts/States";
import { settingsVersion } from "../../state/environment";
import { say } from "../../state/faults";
import { useLoad } from "../../state/load";
import { size } from "../../text/format";
import { Group, Row } from "./controls";
import { download, DownloadButton } from "./Download";
import { change, text } from "./values";

async function use({ name, title, downloaded }: LocalModel) {
  if (!downloaded && !(await download(title, (report) => backend.pullModel(name, report)))) return;
  if (await change({ "ai.provider": "local", "ai.model": name })) say(`Now using ${title}`);
}

export function LocalModelButton({ model, label }: { model: LocalModel; label: string }) {
  const text = model.downloaded ? "Use" : `${label} (${size(model.bytes)})`;
  return <DownloadButton title={model.title} label={text} run={() => use(model)} />;
}

export function LocalModels() {
  const models = useLoad(backend.localModels, [settingsVersion.value]);
  const inUse = (name: string) => text("ai.provider") === "local" && text("ai.model") === name;
  return (
    <Group title="Local models: no server, and nothing leaves this computer">
      <Await data={models}>
        {(all) =>
          all.map((model) => (
            <Row
              key={model.name}
              label={model.title}
              help={[model.recommended && "Suits this computer’s memory", model.licence]
                .filter(Boolean)
                .join(" · ")}
            >
              {() =>
                inUse(model.name) && model.downloaded ? (
                  <span class="badge" data-tone="accent">
                    In use
                  </span>
                ) : (
                  <LocalModelButton model={model} label="Download" />
                )
              }
            </Row>
          ))
        }
      </Await>
    </Group>
  );
}
