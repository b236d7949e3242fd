import type { AnyEventObject, AnyMachineSnapshot, AnyStateNode, ExecutableActionObject } from "xstate";
import { HANG_UP, type Parting, TRANSFER } from "./call-control.ts";
import { childOf } from "./child.ts";
import { type Consent, spend, stillHolds } from "./consent.ts";
import { SAY } from "./definition.ts";
import { FlowError } from "./errors.ts";
import { ENTERED, type Flow, LEAVING, LEFT, TAKEN } from "./flow.ts";
import type { Envelope, Evidence } from "./input.ts";
import { type JsonObject, toExactJson } from "./json.ts";
import type { Locale } from "./language.ts";
import { SET_LANGUAGE } from "./language-change.ts";
import { unsupportedAction } from "./machine-problems.ts";
import { CALL_ACTIONS, needsCaller } from "./no-call-problems.ts";
import { openEffect } from "./saga.ts";
import { languageOf, type OpenEffect, type OpenTimer, type Snapshot } from "./snapshot.ts";
import { metaOf } from "./state-nodes.ts";
import { render, type Text } from "./template.ts";

/** What the world should do once a step is stored, and what became of consent in it. */
export type Command =
  | ({ kind: "start_effect"; key: string } & OpenEffect)
  | { kind: "stop_effect"; key: string }
  | ({ kind: "start_timer"; key: string } & OpenTimer)
  | { kind: "stop_timer"; key: string }
  | { kind: "say"; text: string }
  | { kind: "repeat" }
  | { kind: "forget" }
  | Parting
  | ({
      kind: "grant_consent";
      text: string;
      playedFrom: number;
      playedTo: number;
      evidence: Evidence;
    } & Consent)
  | { kind: "void_consent"; action: string; digest: string };

export type Cause = Pick<Envelope, "at" | "correlationId">;

export interface Advance {
  snapshot: Snapshot;
  entered: AnyStateNode[];
  /** Those that a comparison of the snapshots would not show. */
  commands: Command[];
  /** What the machine was sent, if anything. */
  event?: AnyEventObject;
  /** The transitions that it took, each with the event in hand and the number of states that had been entered. */
  taken?: { id: string; event: AnyEventObject; after: number }[];
  /** The states that were entered and left again, each with the context that it had before its exit actions. */
  passed?: { node: AnyStateNode; context: JsonObject }[];
}

/** Targets are found by name alone, so that no number can come from a caller or a model. */
export function transferOf(
  flow: Flow,
  { opened }: Pick<Snapshot, "opened">,
  target: string,
  aside: boolean,
): Pick<Snapshot, "opened" | "parting"> {
  const found = flow.targets.get(target);
  if (!found) throw new FlowError("transferTo() was given a name that is not among the flow's targets.");
  return {
    opened: opened + 1,
    parting: { kind: "transfer", key: `${opened + 1}:transfer`, target, ...found, aside },
  };
}

export function voided({ action, digest }: Consent): Command {
  return { kind: "void_consent", action, digest };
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
  let { effects, timers, opened, parting, locale, consents = [] } = before;
  const entered: AnyStateNode[] = [];
  const commands: Command[] = [];
  const taken: Advance["taken"] = [];
  const passed: Advance["passed"] = [];
  const invoked = new Set<string>();
  let beforeExit: JsonObject | undefined;
  // After every action, so that a value which is changed for an effect and then put back does not pass.
  const voidChanged = (context: unknown): void => {
    if (consents.length === 0) return;
    commands.push(...consents.filter((it) => !stillHolds(it, context)).map(voided));
    consents = consents.filter((it) => stillHolds(it, context));
  };

  for (const action of actions) {
    const params = Object(action.params) as Record<string, unknown>;
    voidChanged(action.info.context);
    const forCaller = !flow.calls && CALL_ACTIONS.get(action.type);
    if (forCaller) throw new FlowError(needsCaller(forCaller));
    switch (action.type) {
      case ENTERED: {
        const node = flow.machine.getStateNodeById(String(action.params));
        entered.push(node);
        if (metaOf(node).forget) commands.push({ kind: "forget" });
        break;
      }
      case LEAVING:
        beforeExit = action.info.context;
        break;
      case LEFT: {
        const node = flow.machine.getStateNodeById(String(action.params));
        if (entered.includes(node)) passed.push({ node, context: beforeExit ?? action.info.context });
        beforeExit = undefined;
        const { invoke } = node;
        effects = without(effects, (open) => !open.detached && invoke.some(({ id }) => id === open.invokeId));
        break;
      }
      case TAKEN:
        taken.push({ id: String(action.params), event: action.info.event, after: entered.length });
        break;
      case SAY: {
        const text = render(params.text as Text, action.info, languageOf(flow, { locale }), flow.fieldTypes);
        if (text || typeof params.text === "string") commands.push({ kind: "say", text });
        break;
      }
      case SET_LANGUAGE:
        locale = params.locale as Locale;
        break;
      case TRANSFER:
      case HANG_UP:
        if (before.caller !== "present" || parting?.kind === "hang_up") break;
        if (parting && params.joins) break;
        if (parting && action.type === TRANSFER) throw new FlowError("A transfer is under way already.");
        if (action.type === HANG_UP) parting = { kind: "hang_up", cause: "flow_hung_up", aside: false };
        else ({ opened, parting } = transferOf(flow, { opened }, String(params.target), false));
        break;
      case "xstate.spawnChild": {
        const [name, invokeId] = [String(params.src), String(params.id)];
        if (!entered.some((node) => node.invoke.some(({ id }) => id === invokeId))) {
          throw new FlowError(unsupportedAction(action.type));
        }
        const input = toExactJson(params.input, `The input of ${name}`);
        const { left, digests } = spend(flow, consents, name, input);
        consents = left;
        const open = {
          name,
          invokeId,
          input,
          correlationId,
          ...(digests.length > 0 && { consent: digests }),
          ...(childOf(flow.effects.get(name)) && { child: true as const }),
        };
        effects = { ...effects, ...openEffect(flow, `${++opened}:${name}`, open, at) };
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

  voidChanged(state.context);
  if (parting && parting !== before.parting && entered.length === 0) parting = { ...parting, aside: true };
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
    parting,
    consents,
    locale,
  };
  return { snapshot, entered, commands, taken, passed };
}

/** Found by comparison, so that a state which is entered and left within one step starts nothing. */
export function commandsBetween(before: Snapshot, after: Snapshot): Command[] {
  const only = <T>(these: Record<string, T>, notThose: Record<string, T>): [string, T][] =>
    Object.entries(these).filter(([key]) => !(key in notThose));
  const attempts = Object.entries(after.effects).filter(
    ([key, { attempt }]) => !(key in before.effects) || before.effects[key]?.attempt !== attempt,
  );
  return [
    ...only(before.effects, after.effects).map(([key]): Command => ({ kind: "stop_effect", key })),
    ...only(before.timers, after.timers).map(([key]): Command => ({ kind: "stop_timer", key })),
    ...attempts.map(([key, open]): Command => ({ kind: "start_effect", key, ...open })),
    ...only(after.timers, before.timers).map(
      ([key, open]): Command => ({ kind: "start_timer", key, ...open }),
    ),
    ...(after.parting && after.parting !== before.parting ? [after.parting] : []),
  ];
}
