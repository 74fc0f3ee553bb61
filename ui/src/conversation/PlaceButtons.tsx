// Where commands run, always in view and one key from changing: the folder and the host.

import * as backend from "../backend";
import { ActionButton } from "../parts/Button";
import type { Option } from "../parts/Options";
import { Picker } from "../parts/Sheet";
import { sheet } from "../state/actions";
import { focusField } from "../state/draft";
import { useLoad } from "../state/load";
import { send, startNew, status } from "../state/session";
import { folderName } from "../text/format";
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
        text={visible(folderName(cwd, home, hosts))}
        icon="folder"
        keys="mod+g"
        run={() => (sheet.value = <FolderPicker />)}
      />
    </>
  );
}

async function foldersFor(query: string): Promise<Option[]> {
  const option = (path: string, detail?: string): Option => ({
    icon: "folder",
    label: visible(path),
    detail,
    completion: `${path.replace(/\/$/, "")}/`,
    choose: () => {
      send({ type: "set_folder", path });
      focusField();
    },
  });
  const folders = await backend.folders(query);
  const whole = folders.length === 0 || folders.includes(query) || /(^~|[\\/]|\.\.)$/.test(query);
  const first = query ? (whole ? [option(query)] : []) : [option("~", "Home"), option("..", "Up one")];
  return [...first, ...folders.filter((path) => path !== query).map((path) => option(path))];
}

function FolderPicker() {
  return (
    <Picker
      label="Working folder"
      icon="folder"
      placeholder="Type a path; Tab goes into a folder"
      offer={foldersFor}
      nothing="No folders here."
    />
  );
}

async function hostsFor(query: string): Promise<Option[]> {
  const chosen = query.split(",").map((name) => name.trim());
  const partial = chosen.pop()?.toLowerCase() ?? "";
  const option = (label: string, hosts: string[]): Option => ({
    icon: hosts.length > 0 ? "server" : "terminal",
    label: visible(label),
    completion: hosts.map((host) => `${host}, `).join(""),
    choose: () => void startNew(hosts).then(focusField),
  });
  const isExact = (host: string) => Number(host.toLowerCase() === partial);
  const remote = (await backend.hosts())
    .filter((host) => host.toLowerCase().includes(partial) && !chosen.includes(host))
    .sort((a, b) => isExact(b) - isExact(a))
    .map((host) => option([...chosen, host].join(", "), [...chosen, host]));
  // After Tab, Enter must not add a host that was never named.
  const named = chosen.length > 0 && !partial ? [option(chosen.join(", "), chosen)] : [];
  return query ? [...named, ...remote] : [option("This computer", []), ...remote];
}

function HostPicker() {
  return (
    <Picker
      label="Host"
      icon="server"
      placeholder="Start a conversation on a host; Tab adds another"
      offer={hostsFor}
      nothing="No such host in your SSH config."
    />
  );
}
