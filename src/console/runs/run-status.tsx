import type { ReactNode } from "react";
import type { RunRow, RunStatus } from "../../api/runs.ts";

export const STATUSES: Record<RunStatus | "live", { name: string; tone: string; means: string }> = {
  live: { name: "Live", tone: "good", means: "A caller is on the line" },
  active: { name: "Active", tone: "info", means: "It waits for a call, an operator, an effect or a timer" },
  done: { name: "Done", tone: "", means: "The machine reached a final state" },
  abandoned: {
    name: "Abandoned",
    tone: "warn",
    means: "Its caller left, or it was stopped, before the flow's end",
  },
  parked: { name: "Parked", tone: "bad", means: "It hit a fault, and needs an operator" },
};

export function Status({ run }: { run: RunRow & { live: boolean } }): ReactNode {
  const live = run.live && run.status !== "parked";
  const { name, tone, means } = STATUSES[live ? "live" : run.status];
  return (
    <span className={`status tag ${tone}`} title={means}>
      {live && <span className="pulse" />}
      {name}
    </span>
  );
}

export function callerOf({ call, forkedFrom }: RunRow): string {
  if (forkedFrom) return `Fork of ${forkedFrom.slice(0, 8)}`;
  if (!call) return "No call";
  return call.carrier === "browser" ? "Browser" : `${call.from || "Withheld"} → ${call.to}`;
}
