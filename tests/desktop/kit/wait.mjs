// Tests wait for conditions, never for time, so that a loaded machine only makes them slower.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

const PATIENCE = Number(process.env.BELAY_TEST_PATIENCE ?? 90) * 1000;

/** Polls `probe` until it gives something truthy, and returns that. A throw counts as not yet. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE;
  for (let delay = 15; ; delay = Math.min(delay * 1.5, 200)) {
    let last;
    try {
      last = await within("an answer", probe());
      if (last) return last;
    } catch (error) {
      last = error.message;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}. Last seen: ${last}`);
    await pause(delay);
  }
}

/** Fails when `work` has not settled in time. */
export function within(what, work) {
  let timer;
  const late = new Promise((_, fail) => {
    timer = setTimeout(() => fail(new Error(`Gave up waiting for ${what}.`)), PATIENCE);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Listens on a free port of the loopback. */
export function listen() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => resolve(server));
  });
}

export async function freePort() {
  const server = await listen();
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** A test's `skip` option: false when every program is there. In CI, a missing one is a failure. */
export function lacking(...programs) {
  const missing = programs.filter(
    (program) => spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0,
  );
  return skipFor(missing);
}

/** As `lacking`, for files. */
export function absent(...files) {
  return skipFor(files.filter((file) => !existsSync(file)));
}

function skipFor(missing) {
  if (missing.length === 0) return false;
  const reason = `not installed: ${missing.join(", ")}`;
  if (process.env.CI) throw new Error(reason);
  console.error(`SKIPPED, ${reason}`);
  return reason;
}
