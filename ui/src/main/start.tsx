// The main window's page.

import { render } from "preact";
import * as backend from "../backend";
import { boot } from "../boot";
import { attempt } from "../state/faults";
import "../styles/main.css";
import "../styles/pages.css";
import { App } from "./App";
import { newConversation, show } from "./view";

boot((signal) => {
  if (signal.type === "dropped") show("conversation");
  if (signal.type !== "open") return;
  if (signal.view === "new") newConversation();
  else show(signal.view);
});

render(<App />, document.body);

attempt(backend.painted());
