import type { Flow } from "../core/flow.ts";
import type {
  Decision,
  EarlierRun,
  Evidence,
  Fact,
  Failure,
  Opening,
  Request,
  Source,
  TransferOutcome,
} from "../core/input.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { OpenEffect, OpenTimer, Snapshot } from "../core/snapshot.ts";
import { allNodes, dottedName } from "../core/state-nodes.ts";
import { begin, type StepResult, step } from "../core/step.ts";
import { fits } from "../core/values/params.ts";
import { START } from "../core/values/samples.ts";
import { viewOf } from "../core/view.ts";

export { START };

export const OPERATOR = "operator";
const HANDLE = "held:";

/** Something that a model, a caller, a clock or the world does to a run. `nth` tells apart two of one name. */
export type Move = (
  | { kind: "act"; action: string; params: JsonObject; keyed?: true; stale?: true }
  /** The model takes a consent action, and the caller has said yes. */
  | { kind: "agree"; action: string; keyed?: true }
  | { kind: "lookUp"; tool: string }
  /** The state's words play to their end. */
  | { kind: "listen" }
  | { kind: "finish"; effect: string; nth?: number; outcome?: string; output: Json }
  | { kind: "fail"; effect: string; nth?: number; error: string; cause?: Failure["cause"] }
  | { kind: "timeOut"; timer: string; nth?: number }
  | { kind: "decide"; decision: Decision; operator?: string; note?: string }
  | { kind: "transfer"; outcome: TransferOutcome }
  | { kind: "voicemail" }
  | { kind: "stop" }
  | { kind: "hangUp"; cause?: string }
) & { lastCall?: EarlierRun };

export interface Choices {
  usual: Move[];
  /** Their combinations have no end, so a search allows only so many in one call. */
  detours: Move[];
}

/** An open effect or timer, under the name by which a move finds it. */
export interface Named<T> {
  key: string;
  name: string;
  nth: number;
  open: T;
}

function named<T>(all: [string, T][], nameOf: (open: T) => string): Named<T>[] {
  const names = all.map(([, open]) => nameOf(open));
  return all.map(([key, open], at) => {
    const name = nameOf(open);
    return { key, name, nth: names.slice(0, at).filter((it) => it === name).length, open };
  });
}

/** A saga goes by its step, as in "transfer.send" and "transfer.send.undo". */
export function openEffects({ effects }: Snapshot): Named<OpenEffect>[] {
  return named(Object.entries(effects), ({ name, saga }) =>
    saga ? `${name}.${saga.step}${saga.failure ? ".undo" : ""}` : name,
  );
}

/** The soonest first. One from `after` goes by its state, and any other by its event. */
export function openTimers({ machine }: Flow, { timers }: Snapshot): Named<OpenTimer>[] {
  const soonest = Object.entries(timers).sort(([, a], [, b]) => a.dueAt - b.dueAt);
  return named(soonest, ({ event }) => {
    const owner = allNodes(machine.root).find(({ after }) => after.some((it) => it.eventType === event.type));
    return owner ? dottedName(owner) || owner.key : String(event.type);
  });
}

export function find<T>(kind: string, all: Named<T>[], name: string, nth = 0): Named<T> {
  const found = all.find((it) => it.name === name && it.nth === nth);
  if (found) return found;
  throw new Error(
    `No ${kind} "${name}" is running. There are: ${all.map((it) => it.name).join(", ") || "none"}.`,
  );
}

export function failureOf(cause?: Failure["cause"]): Pick<Failure, "error" | "cause"> {
  const errors = { declined: "It was declined.", secret_lost: "The secret is lost." };
  return cause ? { error: errors[cause], cause } : { error: "It failed." };
}

/** What a secret's handle stands for, where no runtime holds it. */
export function opened({ secret }: { secret: string }): string {
  return secret.slice(HANDLE.length);
}

function concealed(flow: Flow, action: string, params: JsonObject): JsonObject {
  const secrets = Object.entries(flow.actions.get(action)?.params ?? {}).filter(([, it]) => it.secret);
  if (secrets.length === 0) return params;
  const handles = secrets
    .filter(([name]) => params[name] !== undefined)
    .map(([name, value]) => [name, fits(value, params[name]) ? { secret: HANDLE + params[name] } : null]);
  return { ...params, ...Object.fromEntries(handles) };
}

function inputOf(
  flow: Flow,
  snapshot: Snapshot,
  move: Move,
  at: number,
): (Request | Fact) & { source: Source } {
  const { turn } = snapshot;
  switch (move.kind) {
    case "act": {
      const { action, keyed, stale } = move;
      const params = concealed(flow, action, move.params);
      return {
        kind: "action",
        source: keyed ? "keypad" : "model",
        action,
        params,
        turn: stale ? turn - 1 : turn,
      };
    }
    case "agree": {
      const { action, keyed } = move;
      const { language, actions } = viewOf(flow, snapshot);
      const answer = keyed
        ? ({ via: "keypad", key: actions.find(({ name }) => name === action)?.key ?? "" } as const)
        : ({ via: "text", transcript: language.phrases.yes[0] ?? null } as const);
      const evidence: Evidence = { ...answer, beganAt: at, inReplyTo: "question" };
      return { kind: "action", source: keyed ? "keypad" : "model", action, params: {}, turn, evidence };
    }
    case "lookUp":
      return { kind: "lookup", source: "model", tool: move.tool, params: {} };
    case "listen": {
      const { readBack, heard } = viewOf(flow, snapshot);
      if (!readBack || heard) return { kind: "spoken", source: "carrier", turn };
      const played = [{ text: readBack.text, startedAt: at, endedAt: at }];
      return { kind: "heard", source: "carrier", turn, digest: readBack.digest, played };
    }
    case "finish":
    case "fail": {
      const key = find("effect", openEffects(snapshot), move.effect, move.nth).key;
      const outcome =
        move.kind === "finish"
          ? ({ status: "done", output: move.output } as const)
          : ({ status: "failed", error: move.error, cause: move.cause } as const);
      return { kind: "effect", source: "effect", key, outcome };
    }
    case "timeOut":
      return {
        kind: "timer",
        source: "timer",
        key: find("timer", openTimers(flow, snapshot), move.timer, move.nth).key,
      };
    case "decide": {
      const { decision, operator = OPERATOR, note = "" } = move;
      const digest = snapshot.approval?.digest ?? "";
      return { kind: "decision", source: "operator", decision, digest, operator, note };
    }
    case "transfer": {
      const key = snapshot.parting?.kind === "transfer" ? snapshot.parting.key : "";
      return { kind: "transfer", source: "carrier", key, outcome: move.outcome };
    }
    case "voicemail":
      return { kind: "answered_by", source: "carrier", verdict: "voicemail" };
    case "stop":
      return { kind: "stop", source: "operator" };
    case "hangUp": {
      const cause = snapshot.parting?.kind === "hang_up" ? snapshot.parting.cause : "caller_hung_up";
      return { kind: "hangup", source: "carrier", cause: move.cause ?? cause };
    }
  }
}

export interface Step {
  before: Snapshot;
  move: Move;
  result: StepResult;
}

export function beginCall(flow: Flow, opening: Opening, at = START): StepResult {
  return begin(flow, { at, correlationId: "", opening });
}

/** The production `step`, given the input that a real call would make of the move. */
export function play(flow: Flow, snapshot: Snapshot, move: Move, at = START): StepResult {
  // Timers that one step starts then share an id, which no other step's have.
  const correlationId = `after ${snapshot.opened}`;
  const envelope = { id: "", at, reason: "", correlationId, earlier: move.lastCall };
  return step(flow, snapshot, Object.assign(envelope, inputOf(flow, snapshot, move, at)));
}

/** The step began the machine again, with a new context. */
export function startsOver({ moves = [] }: StepResult): boolean {
  return moves.some(({ event, entered }) => !event && entered.length > 0);
}
