import type { AnyEventObject } from "xstate";
import type { JournalEntry } from "../../core/entry.ts";
import type { Flow } from "../../core/flow.ts";
import type { RunStatus, Snapshot } from "../../core/snapshot.ts";
import type { StoredStep } from "../../runtime/writer.ts";

/** The release of @statelyai/inspect whose events these are. A receiver ignores one with no version. */
const VERSION = "0.7.2";

const STATUS: Record<RunStatus, string> = {
  active: "active",
  done: "done",
  abandoned: "stopped",
  parked: "error",
};

/** One step as the inspector's messages. */
export interface Report {
  runId: string;
  /** Needed only by a connection that has not been told of the run. */
  actor(): string;
  messages: string[];
}

function readable(_: string, value: unknown): unknown {
  if (typeof value === "function") return { type: value.name };
  if (typeof value === "bigint") return String(value);
  return value instanceof Error ? { name: value.name, message: value.message } : value;
}

const definitions = new WeakMap<Flow, string>();

/** With its forms written out as states. */
function definitionOf(flow: Flow): string {
  const { context: _, options: __, ...config } = flow.machine.config;
  const definition = definitions.get(flow) ?? JSON.stringify(config, readable);
  definitions.set(flow, definition);
  return definition;
}

function inspected({ status, value, context }: Snapshot): object {
  return { status: STATUS[status], value, context };
}

/** For a step that sent the machine nothing, such as a refusal or a look-up. */
function ownEvent({ input, verdict }: JournalEntry): AnyEventObject {
  if (input.kind === "start") return { type: "xstate.init", input: input.opening };
  const { action, tool, key } = Object(input);
  if (verdict.accepted) return { type: `ringfence.${input.kind}`, action, tool, key };
  const { reason, hint } = verdict;
  return { type: "ringfence.refused", kind: input.kind, action, tool, key, reason, hint };
}

/** What a live actor would have reported of the step. */
export function reportOf({ runId, flow, entry, snapshot, moves = [] }: StoredStep): Report {
  const message = (type: string, number: string, fields: object): string => {
    const id = `${runId}:${entry.seq}:${number}`;
    const createdAt = String(entry.input.at);
    return JSON.stringify(
      { type, _version: VERSION, id, sessionId: runId, rootId: runId, createdAt, ...fields },
      readable,
    );
  };
  const sent = moves.flatMap(({ event, snapshot: after }) => (event ? { event, after } : []));
  const steps = sent.length > 0 ? sent : [{ event: ownEvent(entry), after: snapshot }];
  const definition = definitionOf(flow);
  const name = `${flow.name} ${runId.slice(0, 8)}`;
  return {
    runId,
    actor: () => message("@xstate.actor", "actor", { name, definition, snapshot: inspected(snapshot) }),
    messages: steps.flatMap(({ event, after }, at) => [
      message("@xstate.event", `event${at}`, { event }),
      // Only the stored snapshot has the status that the step came to.
      message("@xstate.snapshot", `snapshot${at}`, {
        event,
        snapshot: inspected(at === steps.length - 1 ? snapshot : after),
      }),
    ]),
  };
}
