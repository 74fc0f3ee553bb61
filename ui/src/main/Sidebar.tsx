// The conversations, and the way to every other view.

import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import * as backend from "../backend";
import type { Conversation } from "../generated/protocol";
import { Keys } from "../parts/Button";
import { Icon } from "../parts/Icon";
import { Await } from "../parts/States";
import { type Action, useAction } from "../state/actions";
import { recordsVersion } from "../state/environment";
import { useLoad } from "../state/load";
import { status } from "../state/session";
import { ago } from "../text/format";
import { visible } from "../text/visible";
import { moveFocus } from "../parts/rows";
import { newConversation, openConversation, show, view } from "./view";

const MOST = 200;

/** The titles seen so far, by conversation. */
export const titles = signal<ReadonlyMap<number, string>>(new Map());

export function Sidebar() {
  const [search, setSearch] = useState("");
  const searchField = useRef<HTMLInputElement>(null);
  const found = useLoad(() => backend.conversations(search), [search, recordsVersion.value]);
  const jobs = useLoad(backend.jobs, [recordsVersion.value]);
  useAction({
    label: "Search conversations",
    icon: "search",
    keys: "mod+f",
    run: () => searchField.current?.focus(),
  });
  useEffect(() => {
    titles.value = new Map([
      ...titles.value,
      ...(found.value ?? []).map(({ id, title }) => [id, title] as const),
    ]);
  }, [found.value]);

  const link = (to: backend.View) => ({ current: view.value === to, run: () => show(to) });
  return (
    <nav class="sidebar" aria-label="Belay">
      <Link label="New conversation" icon="plus" keys="mod+n" run={newConversation} />
      <div class="conversations" onKeyDown={(event) => moveFocus(event, "input, .link")}>
        <label class="search">
          <Icon name="search" />
          <input
            ref={searchField}
            aria-label="Search conversations"
            placeholder="Search"
            spellcheck={false}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </label>
        <p class="caption">Conversations</p>
        <Await data={found}>
          {(all) =>
            all.length > 0 ? (
              <Conversations all={all.slice(0, MOST)} />
            ) : (
              <p class="nothing">{search ? "No conversation matches." : "None yet."}</p>
            )
          }
        </Await>
      </div>
      <Link label="History" icon="clock" keys="mod+y" {...link("history")} />
      <Link
        label="Background jobs"
        icon="pulse"
        keys="mod+j"
        count={jobs.value?.length ?? 0}
        {...link("jobs")}
      />
      <Link label="Undo store" icon="undo" keys="mod+b" {...link("undo")} />
      <Link label="Settings" icon="settings" keys="mod+," {...link("settings")} />
    </nav>
  );
}

function Link(link: Action & { keys: string; current?: boolean; count?: number }) {
  useAction(link);
  return (
    <button type="button" class="link" aria-current={link.current ? "page" : undefined} onClick={link.run}>
      <Icon name={link.icon} />
      <span class="label">{link.label}</span>
      {link.count ? (
        <span class="badge" data-tone="accent">
          {link.count}
        </span>
      ) : (
        <Keys keys={link.keys} />
      )}
    </button>
  );
}

function Conversations({ all }: { all: Conversation[] }) {
  const current = view.value === "conversation" ? status.value?.conversation : null;
  return (
    <ul>
      {all.map(({ id, title, updated }, index) => (
        <li key={id}>
          <button
            type="button"
            class="link"
            tabIndex={index === 0 ? 0 : -1}
            aria-current={id === current ? "page" : undefined}
            onClick={() => openConversation(id)}
          >
            <span class="label">{visible(title)}</span>
            <span class="meta">{ago(updated)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
