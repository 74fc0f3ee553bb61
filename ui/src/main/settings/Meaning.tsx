// The optional model with which the history and the notes are searched by meaning.

import * as backend from "../../backend";
import { settingsVersion } from "../../state/environment";
import { say } from "../../state/faults";
import { useLoad } from "../../state/load";
import { Row } from "./controls";
import { download, DownloadButton } from "./Download";

const TITLE = "the search model";

export const useMeaning = () => useLoad(backend.searchesByMeaning, [settingsVersion.value]).value;

async function fetchModel() {
  if (await download(TITLE, backend.pullSearchModel).finally(() => settingsVersion.value++))
    say("Now searching by meaning too");
}

export function MeaningButton({ label }: { label: string }) {
  return <DownloadButton title={TITLE} label={`${label} (91 MB)`} run={fetchModel} />;
}

export function MeaningRow() {
  const on = useMeaning();
  return (
    <Row label="Search by meaning" help="Finds runs and notes without their exact words, on this computer.">
      {() =>
        on ? (
          <span class="badge" data-tone="accent">
            In use
          </span>
        ) : (
          on === false && <MeaningButton label="Download" />
        )
      }
    </Row>
  );
}
