import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { exactText, fieldsText } from "../ui/exact-text.ts";
import { Feed } from "../ui/feed.tsx";
import { Empty } from "../ui/states.tsx";
import type { CallState } from "./call-state.ts";
import type { EventOf } from "./page-event.ts";

function ToolCall({ source, tool, args, accepted, reason, hint }: EventOf<"tool">): ReactNode {
  const { action, params, reason: why } = args;
  const named = tool === "take_action" && typeof action === "string";
  const given = fieldsText(named ? params : args);
  return (
    <div className={`tool-call ${accepted ? "accepted" : "refused"}`}>
      <div className="tool-head">
        <code className="name">{exactText(named ? action : tool)}</code>
        <span className="source aside">{named ? `${source} · ${tool}` : source}</span>
        <span className={`verdict tag ${accepted ? "good" : "bad"}`}>
          {accepted ? "Accepted" : "Refused"}
        </span>
      </div>
      {given && <code>{given}</code>}
      {named && typeof why === "string" && <q className="aside">{exactText(why)}</q>}
      {!accepted && (
        <p className="refusal notice bad">
          <code>{reason}</code> {hint}
        </p>
      )}
    </div>
  );
}

export function ToolCalls({ call: { tools, verdicts } }: { call: CallState }): ReactNode {
  const tally = tools.length > 0 && (
    <p className="aside">
      {verdicts.accepted} accepted, {verdicts.refused} refused
    </p>
  );
  return (
    <Card title="Tool calls" aside={tally} className="tool-calls">
      <Feed label="Each tool call">
        {tools.map((it) => (
          <ToolCall key={it.id} {...it} />
        ))}
        {tools.length === 0 && (
          <Empty icon="shield" title="The model can only ask">
            Each request appears here with the machine's verdict.
          </Empty>
        )}
      </Feed>
    </Card>
  );
}
