// Data that a view reads from the app, with its loading and error states.

import { useLayoutEffect, useState } from "preact/hooks";
import type { BelayError } from "../generated/protocol";
import { asError } from "./faults";

export interface Loaded<T> {
  /** The last answer, which stays while the next is on its way so that nothing flickers. */
  value: T | undefined;
  error: BelayError | null;
  /** Whether `value` or `error` answers the present inputs. */
  fresh: boolean;
  reload: () => void;
}

/** Reads again when `inputs` change. An answer to older inputs is dropped. */
export function useLoad<T>(
  read: () => Promise<T>,
  inputs: (string | number | boolean | null)[],
  delay = 0,
): Loaded<T> {
  const [round, setRound] = useState(0);
  const key = JSON.stringify([round, ...inputs]);
  const [answer, setAnswer] = useState<{ key?: string; value?: T; error?: BelayError }>({});
  useLayoutEffect(() => {
    let wanted = true;
    const start = () => {
      read().then(
        (value) => {
          if (wanted) setAnswer({ key, value });
        },
        (error: unknown) => {
          if (wanted) setAnswer({ key, error: asError(error) });
        },
      );
    };
    const timer = delay ? setTimeout(start, delay) : undefined;
    if (!delay) start();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return {
    value: answer.value,
    error: answer.error ?? null,
    fresh: answer.key === key,
    reload: () => setRound((n) => n + 1),
  };
}
