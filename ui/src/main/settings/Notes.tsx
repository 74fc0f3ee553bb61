// What Belay has been asked to remember.

import { useState } from "preact/hooks";
import * as backend from "../../backend";
import { Button } from "../../parts/Button";
import { Await } from "../../parts/States";
import { attempt } from "../../state/faults";
import { isComposing } from "../../state/keys";
import { useLoad } from "../../state/load";
import { Group } from "./controls";

export function Notes() {
  const notes = useLoad(backend.notes, []);
  // A note is named by its place, which a removal changes for all after it.
  const [removing, setRemoving] = useState(false);
  const remove = async (index: number) => {
    setRemoving(true);
    await backend.forgetNote(index).finally(() => {
      notes.reload();
      setRemoving(false);
    });
  };
  const save = (input: HTMLInputElement, index: number | null) => {
    const text = input.value.trim();
    if (index === null) input.value = "";
    if (text) attempt(backend.remember(text, index).finally(notes.reload));
  };
  return (
    <Group title="Notes that a model is told">
      <Await data={notes}>
        {(all) =>
          all.map((note, index) => (
            <div class="setting note" key={`${index} ${note}`}>
              <input
                class="input"
                aria-label={`Note ${index + 1}`}
                defaultValue={note}
                onChange={(event) => save(event.currentTarget, index)}
              />
              <Button
                bare
                icon="trash"
                label={`Forget note ${index + 1}`}
                run={() => !removing && notes.fresh && attempt(remove(index))}
              />
            </div>
          ))
        }
      </Await>
      <div class="setting note">
        <input
          class="input"
          aria-label="New note"
          placeholder="Add a note, such as “I use pnpm, not npm”"
          onKeyDown={(event) => {
            if (event.key === "Enter" && !isComposing(event)) save(event.currentTarget, null);
          }}
        />
      </div>
    </Group>
  );
}
