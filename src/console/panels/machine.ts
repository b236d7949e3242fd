import type { Panel } from "../page-event.ts";
import { byId, element } from "./elements.ts";

const MAX_PATH = 200;

export function machinePanel(): Panel {
  const state = byId("state", HTMLElement);
  const actions = byId("actions", HTMLElement);
  const lookups = byId("lookups", HTMLElement);
  const path = byId("path", HTMLElement);
  const runId = byId("run-id", HTMLElement);

  function enter(name: string): void {
    // The server also reports a state when only what it reveals has changed.
    if (state.textContent === name) return;
    // Parallel states are listed in one name, which has no single parent to leave out.
    const leafAt = /[\s,]/.test(name) ? 0 : name.lastIndexOf(".") + 1;
    const leaf = name.slice(leafAt);
    state.replaceChildren(element("span", "parents", name.slice(0, leafAt)), element("wbr", ""), leaf);
    const step = element("li", "", leaf);
    step.title = name;
    path.append(step);
    if (path.childElementCount > MAX_PATH) path.firstElementChild?.remove();
    path.scrollTop = path.scrollHeight;
  }

  return (event) => {
    if (event.type === "started") runId.textContent = event.runId;
    else if (event.type === "dialling") {
      for (const part of [state, actions, lookups, path, runId]) part.replaceChildren();
    } else if (event.type === "state") {
      enter(event.state);
      actions.replaceChildren(...event.actions.map((name) => element("li", "", name)));
      lookups.replaceChildren(...event.tools.map((name) => element("li", "", name)));
    }
  };
}
