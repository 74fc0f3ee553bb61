// The main window: the sidebar, and one view beside it.

import * as backend from "../backend";
import { Announcer, Warnings } from "../conversation/Standing";
import { PALETTE } from "../parts/Palette";
import { Toast } from "../parts/States";
import { sheet, useAction } from "../state/actions";
import { attempt } from "../state/faults";
import { isMac } from "../state/keys";
import { ConversationView } from "./ConversationView";
import { History } from "./History";
import { Jobs } from "./Jobs";
import { Settings } from "./settings/Settings";
import { Sidebar } from "./Sidebar";
import { UndoStore } from "./UndoStore";
import { show, showSettings, view } from "./view";

const VIEWS = {
  conversation: ConversationView,
  history: History,
  jobs: Jobs,
  undo: UndoStore,
  settings: Settings,
};

export function App() {
  const View = VIEWS[view.value];
  useAction({
    label: "Quit Belay",
    icon: "close",
    keys: isMac ? undefined : "mod+q",
    run: () => attempt(backend.quit()),
  });
  useAction({ label: "Doctor", icon: "pulse", run: () => showSettings("Doctor") });
  useAction({ label: "Providers and models", icon: "spark", run: () => showSettings("Providers") });
  useAction({
    label: "Go to the request field",
    icon: "chat",
    keys: "mod+l",
    run: () => show("conversation"),
  });
  useAction(
    { label: "Back to the conversation", icon: "chat", keys: "escape", run: () => show("conversation") },
    view.value !== "conversation",
  );
  useAction(PALETTE);
  return (
    <>
      <Sidebar />
      <main>
        <Warnings />
        <View />
      </main>
      {sheet.value}
      <Toast />
      <Announcer />
    </>
  );
}
