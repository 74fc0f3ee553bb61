// Where commands run, always in view and one key from changing: the folder and the host.

import { useState } from "preact/hooks";
import * as backend from "../backend";
import { ActionButton } from "../parts/Button";
import type { Option } from "../parts/Options";
import { Picker } from "../parts/Sheet";
import { sheet } from "../state/actions";
import { focusField } from "../state/draft";
import { useLoad } from "../state/load";
import { send, startNew, status } from "../state/session";
import { shortPath } from "../text/format";
import { visible } from "../text/visible";

export function PlaceButtons() {
  const known = useLoad(backend.hosts, []);
  if (!status.value) return null;
  const { cwd, home, hosts } = status.value;
  return (
    <>
      {(hosts.length > 0 || Boolean(known.value?.length)) && (
        <ActionButton
          label="Change host"
          text={visible(hosts.join(", ")) || "This computer"}
          icon="server"
          keys="mod+shift+g"
          run={() => (sheet.value = <HostPicker />)}
        />
      )}
      <ActionButton
        label="Change folder"
        text={cwd === home ? "Home" : visible(shortPath(cwd, home))}
        icon="folder"
        keys="mod+g"
        run={() => (sheet.value = <FolderPicker />)}
      />
    </>
  );
}

function FolderPicker() {
  const [query, setQuery] = useState("");
  const found = useLoad(() => backend.folders(query), [query]);
  const go = (path: string) => {
    send({ type: "set_folder", path });
    focusField();
  };
  const option = (path: string, detail?: string): Option => ({
    icon: "folder",
    label: visible(path),
    detail,
    completion: `${path.replace(/\/$/, "")}/`,
    choose: () => go(path),
  });
  const folders = found.value ?? [];
  const whole = query !== "" && (folders.length === 0 || /(^~|[\\/]|\.\.)$/.test(query));
  const first = query ? (whole ? [option(query)] : []) : [option("~", "Home"), option("..", "Up one")];
  return (
    <Picker
      label="Working folder"
      icon="folder"
      placeholder="Type a path; Tab goes into a folder"
      query={query}
      onQuery={setQuery}
      options={[...first, ...folders.map((path) => option(path))]}
      nothing="No folders here."
      early={found.fresh || !query ? undefined : () => go(query)}
    />
  );
}

function HostPicker() {
  const [query, setQuery] = useState("");
  const known = useLoad(backend.hosts, []);
  const chosen = query.split(",").map((name) => name.trim());
  const partial = chosen.pop()?.toLowerCase() ?? "";
  const option = (label: string, hosts: string[]): Option => ({
    icon: hosts.length > 0 ? "server" : "terminal",
    label: visible(label),
    completion: hosts.map((host) => `${host}, `).join(""),
    choose: () => void startNew(hosts).then(focusField),
  });
  const remote = (known.value ?? [])
    .filter((host) => host.toLowerCase().includes(partial) && !chosen.includes(host))
    .map((host) => option([...chosen, host].join(", "), [...chosen, host]));
  return (
    <Picker
      label="Host"
      icon="server"
      placeholder="Start a conversation on a host; Tab adds another"
      query={query}
      onQuery={setQuery}
      options={query ? remote : [option("This computer", []), ...remote]}
      nothing="No such host in your SSH config."
    />
  );
}
