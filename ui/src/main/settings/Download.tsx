// A button that turns into a progress bar. One download runs at a time, and goes on while the user
// looks at other views.

import { signal } from "@preact/signals";
import * as backend from "../../backend";
import { Button } from "../../parts/Button";
import { attempt } from "../../state/faults";

const current = signal<{ title: string; thousandths: number } | null>(null);

/** Says whether it went to its end. */
export function download(title: string, pull: (report: (thousandths: number) => void) => Promise<boolean>) {
  current.value = { title, thousandths: 0 };
  const pulling = pull((thousandths) => {
    if (current.value?.title === title) current.value = { title, thousandths };
  });
  return pulling.finally(() => (current.value = null));
}

/** `title` is the one that `run` gives to `download`. */
export function DownloadButton({
  title,
  label,
  run,
}: {
  title: string;
  label: string;
  run: () => Promise<void>;
}) {
  if (current.value?.title !== title)
    return (
      <Button label={label} look="outlined" disabled={current.value !== null} run={() => attempt(run())} />
    );
  const { thousandths } = current.value;
  return (
    <span class="download">
      <progress max={1000} value={thousandths} aria-label={`Downloading ${title}`} />
      <span class="meta">{thousandths < 1000 ? `${Math.floor(thousandths / 10)}%` : "Finishing…"}</span>
      <Button bare icon="close" label="Cancel the download" run={() => attempt(backend.cancelPull())} />
    </span>
  );
}
