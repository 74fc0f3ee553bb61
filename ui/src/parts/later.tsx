// A component that the first screen does without. Its code is loaded right after the first paint,
// so it is there before the user can ask for it.

import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { attempt } from "../state/faults";
import { firstFrame } from "../state/frame";

export function later<P extends object>(load: () => Promise<FunctionComponent<P>>): FunctionComponent<P> {
  const loaded = signal<FunctionComponent<P> | null>(null);
  attempt(firstFrame.then(load).then((component) => (loaded.value = component)));
  return (props) => {
    const Component = loaded.value;
    return Component && <Component {...props} />;
  };
}
