// The servers that a test can put beside the app, all on the loopback or the private bus.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BIN } from "./app.mjs";
import { KIT } from "./desktop.mjs";
import { freePort, until } from "./wait.mjs";

const CACHE = process.env.BELAY_TEST_CACHE ?? join(homedir(), ".cache/belay-test");
export const OLLAMA = join(CACHE, "ollama/bin/ollama");

export const MCP_SERVER = join(CACHE, "mcp/node_modules/.bin/mcp-server-everything");

/** A provider that answers with these turns, in order, and then with "Done." */
export async function scriptedProvider(desktop, turns = []) {
  const url = `http://127.0.0.1:${await desktop.serve(join(BIN, "scripted-provider"))}`;
  const provider = {
    url: `${url}/v1`,
    env: { BELAY_PROVIDER: "openai", BELAY_MODEL: "scripted", OPENAI_BASE_URL: `${url}/v1` },
    script: (next) => fetch(`${url}/_script`, { method: "POST", body: JSON.stringify(next) }),
    /** Everything that it has been sent. */
    received: async () => (await fetch(`${url}/_requests`)).text(),
  };
  await provider.script(turns);
  return provider;
}

/** A real Ollama with the tiny test model. Returns the variables that make Belay use it. */
export async function realOllama(desktop) {
  const OLLAMA_HOST = `127.0.0.1:${await freePort()}`;
  const env = {
    OLLAMA_HOST,
    OLLAMA_MODELS: join(CACHE, "smollm2/ollama"),
    OLLAMA_NOPRUNE: "1",
    OLLAMA_NO_CLOUD: "1",
  };
  desktop.spawn(OLLAMA, ["serve"], { env });
  await until("Ollama", async () => (await fetch(`http://${OLLAMA_HOST}/api/tags`)).ok);
  return { BELAY_PROVIDER: "ollama", BELAY_MODEL: "belay-json", OLLAMA_HOST };
}

/** Stand-ins for the desktop's notification server and shortcut portal. Returns a reader of their calls. */
export async function busServices(desktop) {
  const log = join(desktop.root, "bus-calls");
  await desktop.serve("/usr/bin/python3", [join(KIT, "bus_services.py"), log]);
  return () => (existsSync(log) ? readFileSync(log, "utf8") : "");
}

/** A real, unlocked keychain. */
export async function keychain(desktop) {
  desktop
    .spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"])
    .stdin.end("throwaway");
  const question =
    "--session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets org.freedesktop.Secret.Service.ReadAlias string:default";
  await until("the keychain", async () =>
    (await desktop.run("dbus-send", ...question.split(" "))).includes("collection"),
  );
}

/** Puts a stand-in for sudo first on the login PATH. It asks for a password, and grants nothing. */
export function standInSudo(desktop) {
  desktop.write("bin/sudo", readFileSync(join(KIT, "sudo")), 0o755);
  desktop.write(".bash_profile", 'export PATH="$HOME/bin:$PATH"\n');
}
