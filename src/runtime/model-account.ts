import { createHash, randomBytes } from "node:crypto";
import type { AnyStateNode } from "xstate";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { activeNodes, attemptOf, type OpenEffect, type Snapshot, stateName } from "../core/snapshot.ts";
import { allNodes, dottedName, isLeaf, lineage } from "../core/state-nodes.ts";
import type { ModelAccount } from "../core/text-model.ts";
import { whilePatient } from "../store/patience.ts";
import { addUsages, usageBetween } from "../store/usage-store.ts";
import type { RunServices } from "./writer.ts";

export interface Invocation {
  runId: string;
  flow: Flow;
  snapshot: Snapshot;
  key: string;
  open: OpenEffect;
  /** The step that opened this attempt. */
  seq: number;
}

/** Insight counts by innermost state, so a parent's agent is booked to the child that is active. */
function invokingState({ flow, snapshot, open }: Invocation): string {
  const invokes = ({ invoke }: AnyStateNode): boolean => invoke.some(({ id }) => id === open.invokeId);
  const active = activeNodes(flow, snapshot).find((node) => isLeaf(node) && lineage(node).some(invokes));
  // An effect that a hang-up has cut across goes on after its state is left.
  const node = active ?? allNodes(flow.machine.root).find(invokes);
  return (node && dottedName(node)) || stateName(flow, snapshot);
}

export function modelAccount(
  invocation: Invocation,
  { db, clock, log, models, watcher }: Pick<RunServices, "db" | "clock" | "log" | "models" | "watcher">,
): ModelAccount {
  const { runId, key, open, seq } = invocation;
  const place = { runId, seq, at: clock.now(), state: invokingState(invocation), kind: "agent" } as const;
  // An invocation's rows share the first half of their id, by which a later attempt finds them.
  const prefix = createHash("sha256").update(key).digest("hex").slice(0, 16);
  return {
    settings: models ?? { prices: new Map() },
    async book(model, spend) {
      const row = { ...place, ...spend, model, id: prefix + randomBytes(8).toString("hex") };
      watcher?.spent(invocation.flow.name, row);
      await whilePatient(clock, () => addUsages(db, [row])).catch((error: unknown) =>
        log.warn({ effect: key, error: messageOf(error) }, "An agent's cost could not be stored."),
      );
    },
    async booked() {
      if (attemptOf(open) === 1) return [];
      return usageBetween(db, runId, prefix.padEnd(32, "0"), prefix.padEnd(32, "f"));
    },
  };
}
