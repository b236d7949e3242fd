import type { PageEvent, Panel } from "../page-event.ts";
import { byId, element } from "./elements.ts";
import { Feed } from "./feed.ts";

type ToolEvent = Extract<PageEvent, { type: "tool" }>;

export function toolCallsPanel(): Panel {
  const feed = new Feed(byId("tool-calls", HTMLElement));
  const tally = byId("tally", HTMLElement);
  const counts = { accepted: 0, refused: 0 };

  return (event) => {
    if (event.type === "tool") {
      feed.add(entryOf(event));
      counts[event.accepted ? "accepted" : "refused"] += 1;
      tally.textContent = `${counts.accepted} accepted, ${counts.refused} refused`;
    } else if (event.type === "dialling") {
      feed.clear();
      counts.accepted = counts.refused = 0;
      tally.textContent = "";
    }
  };
}

function entryOf({ source, tool, args, accepted, reason, hint }: ToolEvent): HTMLElement {
  const { action, params } = args;
  const named = tool === "take_action" && typeof action === "string";
  const entry = element(
    "div",
    `tool-call ${accepted ? "accepted" : "refused"}`,
    element("code", "name", named ? action : tool),
    element("span", "verdict", accepted ? "Accepted" : "Refused"),
    element("p", "source", named ? `${source} · ${tool}` : source),
  );
  const text = describe(named ? params : args);
  if (text) entry.append(element("code", "arguments", text));
  if (!accepted) entry.append(element("p", "refusal", element("code", "", reason ?? ""), " ", hint ?? ""));
  return entry;
}

/** A model can send anything as its parameters. */
function describe(params: unknown): string {
  if (typeof params !== "object" || params === null) return JSON.stringify(params) ?? "";
  return Object.entries(params)
    .map(([name, value]) => `${name}: ${isSecretHandle(value) ? "(secret)" : JSON.stringify(value)}`)
    .join(", ");
}

function isSecretHandle(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).join() === "secret";
}
