// Every action that is on offer, by name.

import { type Action, actions, sheet } from "../state/actions";
import { Keys } from "./Button";
import { Picker } from "./Sheet";

export const PALETTE: Action = {
  label: "Actions",
  icon: "search",
  keys: "mod+k",
  run: () => (sheet.value = <Palette />),
};

/** These come last, so that a stray Enter never lands on one. */
const isFinal = ({ icon }: Action) => icon === "trash" || icon === "close";

function named(query: string) {
  const words = query.toLowerCase().split(/\s+/);
  const options = actions()
    .filter(
      ({ label }) => label !== PALETTE.label && words.every((word) => label.toLowerCase().includes(word)),
    )
    .sort((a, b) => Number(isFinal(a)) - Number(isFinal(b)))
    .map(({ label, icon, keys, run }) => ({ label, icon, aside: keys && <Keys keys={keys} />, choose: run }));
  return Promise.resolve(options);
}

function Palette() {
  return (
    <Picker
      label="Actions"
      icon="search"
      placeholder="Search actions"
      offer={named}
      nothing="No action has that name."
    />
  );
}
