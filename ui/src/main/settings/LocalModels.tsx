// Models that run on this computer. A download goes on while the user looks at other views.

import { signal } from "@preact/signals";
import * as backend from "../../backend";
import type { LocalModel } from "../../generated/protocol";
import { Button } from "../../parts/Button";
import { Await } from "../../parts/States";
import { settingsVersion } from "../../state/environment";
import { attempt, say } from "../../state/faults";
import { useLoad } from "../../state/load";
import { size } from "../../text/format";
import { Group, Row } from "./controls";
import { change, text } from "./values";

const download = signal<{ name: string; thousandths: number } | null>(null);

async function use({ name, title, downloaded }: LocalModel) {
  if (!downloaded) {
    download.value = { name, thousandths: 0 };
    const pulling = backend.pullModel(name, (thousandths) => {
      download.value &&= { name, thousandths };
    });
    if (!(await pulling.finally(() => (download.value = null)))) return;
  }
  if (await change({ "ai.provider": "local", "ai.model": name })) say(`Now using ${title}`);
}

export function LocalModelButton({ model, label }: { model: LocalModel; label: string }) {
  const current = download.value;
  if (current?.name !== model.name) {
    const text = model.downloaded ? "Use" : `${label} (${size(model.bytes)})`;
    return (
      <Button
        label={text}
        look="outlined"
        disabled={download.value !== null}
        run={() => attempt(use(model))}
      />
    );
  }
  const { thousandths } = current;
  return (
    <span class="download">
      <progress max={1000} value={thousandths} aria-label={`Downloading ${model.title}`} />
      <span class="meta">{Math.floor(thousandths / 10)}%</span>
      <Button bare icon="close" label="Cancel the download" run={() => attempt(backend.cancelPull())} />
    </span>
  );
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
