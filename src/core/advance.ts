import type { AnyMachineSnapshot, AnyStateNode, ExecutableActionObject } from "xstate";
import { SAY } from "./definition.ts";
import { FlowError } from "./errors.ts";
import { ENTERED, type Flow, LEFT } from "./flow.ts";
import type { Envelope } from "./input.ts";
import { type JsonObject, toExactJson } from "./json.ts";
import { unsupportedAction } from "./machine-problems.ts";
import type { OpenEffect, OpenTimer, Snapshot } from "./snapshot.ts";
import { fill } from "./template.ts";

/** What the world should do once a step is stored. */
export type Command =
  | ({ kind: "start_effect"; key: string } & OpenEffect)
  | { kind: "stop_effect"; key: string }
  | ({ kind: "start_timer"; key: string } & OpenTimer)
  | { kind: "stop_timer"; key: string }
  | { kind: "say"; text: string };

export type Cause = Pick<Envelope, "at" | "correlationId">;

export interface Advance {
  snapshot: Snapshot;
  entered: AnyStateNode[];
  lines: string[];
}

function without<T>(open: Record<string, T>, drop: (item: T) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(open).filter(([, item]) => !drop(item)));
}

/** Turns the result of a pure XState transition into the next snapshot, with its open effects and timers. */
export function advance(
  flow: Flow,
  before: Snapshot,
  [state, actions]: [AnyMachineSnapshot, readonly ExecutableActionObject[]],
  { at, correlationId }: Cause,
): Advance {
  if (state.status === "error") throw state.error;
  let { effects, timers, opened } = before;
  const entered: AnyStateNode[] = [];
  const lines: string[] = [];
  const invoked = new Set<string>();

  for (const action of actions) {
    const params = Object(action.params) as Record<string, unknown>;
    switch (action.type) {
      case ENTERED:
        entered.push(flow.machine.getStateNodeById(String(action.params)));
        break;
      case LEFT: {
        const { invoke } = flow.machine.getStateNodeById(String(action.params));
        effects = without(effects, (open) => invoke.some(({ id }) => id === open.invokeId));
        break;
      }
      case SAY:
        lines.push(fill(String(params.text), action.info.context));
        break;
      case "xstate.spawnChild": {
        const [name, invokeId] = [String(params.src), String(params.id)];
        if (!entered.some((node) => node.invoke.some(({ id }) => id === invokeId))) {
          throw new FlowError(unsupportedAction(action.type));
        }
        const input = toExactJson(params.input, `The input of ${name}`);
        effects = { ...effects, [`${++opened}:${name}`]: { name, invokeId, input, correlationId } };
        invoked.add(invokeId);
        break;
      }
      case "xstate.raise": {
        if (typeof params.delay !== "number") break;
        if (!Number.isFinite(params.delay)) throw new FlowError(`A delay of ${params.delay} can never pass.`);
        const event = toExactJson(params.event, "A delayed event") as JsonObject;
        const id = typeof params.id === "string" ? params.id : null;
        timers = { ...timers, [`${++opened}:timer`]: { id, event, dueAt: at + params.delay, correlationId } };
        break;
      }
      case "xstate.cancel":
        timers = without(timers, (open) => open.id === params.sendId);
        break;
      // A restored state has no children, so XState cannot say which one it stops. LEFT does.
      case "xstate.stopChild":
        break;
      default:
        throw new FlowError(unsupportedAction(action.type));
    }
  }
  if (Object.keys(state.children).some((id) => !invoked.has(id))) {
    throw new FlowError(unsupportedAction("xstate.spawn"));
  }

  const history = Object.entries(state.historyValue as Record<string, AnyStateNode[]>);
  const snapshot: Snapshot = {
    ...before,
    status: state.status === "done" ? "done" : "active",
    value: state.value,
    context: toExactJson(state.context, "context") as JsonObject,
    history: Object.fromEntries(history.map(([id, nodes]) => [id, nodes.map((node) => node.id)])),
    opened,
    effects,
    timers,
  };
  return { snapshot, entered, lines };
}

/** Found by comparison, so that a state which is entered and left within one step starts nothing. */
export function commandsBetween(before: Snapshot, after: Snapshot): Command[] {
  const only = <T>(these: Record<string, T>, notThose: Record<string, T>): [string, T][] =>
    Object.entries(these).filter(([key]) => !(key in notThose));
  return [
    ...only(before.effects, after.effects).map(([key]): Command => ({ kind: "stop_effect", key })),
    ...only(before.timers, after.timers).map(([key]): Command => ({ kind: "stop_timer", key })),
    ...only(after.effects, before.effects).map(
      ([key, open]): Command => ({ kind: "start_effect", key, ...open }),
    ),
    ...only(after.timers, before.timers).map(
      ([key, open]): Command => ({ kind: "start_timer", key, ...open }),
    ),
  ];
}
