import { failureOf, type Named, openEffects, openTimers } from "../../check/moves.ts";
import { sameJson } from "../../core/digest.ts";
import type { JournalEntry } from "../../core/entry.ts";
import { messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { type InputOf, NO_OPENING, type RefusalReason, type Verdict } from "../../core/input.ts";
import { isRecord, type JsonObject } from "../../core/json.ts";
import { parseParams } from "../../core/values/params.ts";
import { viewOf } from "../../core/view.ts";
import type { PureCall } from "../../testing/scenario/pure-call.ts";
import { openCall, Scenario, type ScenarioOptions } from "../../testing/scenario/scenario.ts";
import { straighten } from "./straighten.ts";

/** A run that no scenario repeats. */
export class RetraceError extends Error {
  override name = "RetraceError";
}

type Method = {
  [K in keyof Scenario]: Scenario[K] extends (...args: never) => Scenario ? K : never;
}[keyof Scenario];

/** One thing that the test does. */
export type Line =
  | { kind: "step"; method: Method; args: unknown[] }
  | { kind: "refusal"; args: Parameters<Scenario["attempt"]>; reason: RefusalReason }
  | { kind: "lookup"; tool: string; offered: boolean }
  /** A request that was refused, and so changed nothing, for a cause that a scenario cannot bring about. */
  | { kind: "omitted"; seq: number; request: string; reason: RefusalReason };

const iso = (at: number): string => new Date(at).toISOString();

function optionsOf(flow: Flow, journal: readonly JournalEntry[]): ScenarioOptions {
  const start = journal[0]?.input;
  if (start?.kind !== "start") throw new RetraceError("Its journal lacks the first step.");
  const { call, input } = start.opening ?? NO_OPENING;
  const reread = parseParams(flow.inputs, input, { language: flow.language, now: start.at });
  const { identity: _, ...lastCall } = journal.find((it) => it.input.earlier)?.input.earlier ?? {};
  const parsed = !(reread.ok && sameJson(reread.value, input)) || undefined;
  if (!flow.calls) return { now: iso(start.at), input, parsed };
  return {
    now: iso(start.at),
    from: call.from,
    to: call.to,
    ...(call.direction === "outbound" && { placed: input, parsed }),
    ...("state" in lastCall && { lastCall }),
  };
}

/** Takes a run's steps again as a scenario. Each line is played as it is written down. */
export class Retracing {
  readonly options: ScenarioOptions;
  readonly lines: Line[] = [];
  readonly scenario: Scenario;
  /** Before any step. */
  readonly firstContext: JsonObject;
  /** How many secrets have a stand-in. */
  standIns = 0;
  readonly #call: PureCall;
  readonly #timed: boolean;
  readonly #commands: JournalEntry["commands"];

  /** `timed`: the clock is set to each step's time. Otherwise it stays at the call's start. */
  constructor(flow: Flow, journal: readonly JournalEntry[], timed: boolean) {
    this.options = optionsOf(flow, journal);
    this.#call = openCall(flow, this.options);
    this.scenario = new Scenario(this.#call);
    this.firstContext = this.scenario.context;
    this.#timed = timed;
    this.#commands = journal.flatMap(({ commands }) => commands);
    for (const entry of straighten(journal)) {
      try {
        this.#follow(entry);
      } catch (error) {
        // A scenario's error goes on with the whole dialogue.
        const [cause] = messageOf(error).split("\n\n");
        throw new RetraceError(`Step ${entry.seq} cannot be repeated. ${cause}`, { cause: error });
      }
    }
  }

  #take<K extends Method>(method: K, ...args: Parameters<Scenario[K]>): void {
    Reflect.apply(this.scenario[method], this.scenario, args);
    this.lines.push({ kind: "step", method, args });
  }

  #follow({ seq, input, verdict }: JournalEntry): void {
    const reason = verdict.accepted ? undefined : verdict.reason;
    if (reason === "late" || reason === "superseded") return;
    const { flow, snapshot } = this.#call;
    const take = <K extends Method>(method: K, ...args: Parameters<Scenario[K]>): void => {
      this.#keepTime(input.at);
      this.#take(method, ...args);
    };
    switch (input.kind) {
      case "action": {
        const keyed = input.source === "keypad" || undefined;
        if (reason) this.#refused(seq, input, reason);
        else if (flow.actions.get(input.action)?.consent) take("agree", input.action, { keyed });
        else take("act", input.action, this.#paramsOf(input), { keyed });
        break;
      }
      case "lookup": {
        const offered = reason !== "not_allowed_here" && reason !== "unknown_tool";
        if (this.scenario.tools.includes(input.tool) !== offered)
          throw new Error(`The look-up ${input.tool} is ${offered ? "no longer" : "now"} offered there.`);
        this.lines.push({ kind: "lookup", tool: input.tool, offered });
        break;
      }
      case "heard":
        // After a new stream has taken a call over, a text is heard a second time.
        if (!reason && !viewOf(flow, snapshot).heard) take("listen");
        break;
      case "spoken":
        if (reason !== "not_heard") take("listen");
        break;
      case "effect": {
        const { name, nth } = this.#open("effect", openEffects(snapshot), input.key);
        const { outcome } = input;
        if (outcome.status === "unknown")
          throw new Error(`The outcome of ${name} is unknown. Retry or settle the run first.`);
        if (outcome.status === "done") take("finish", name, () => outcome.output, { nth });
        else {
          const { cause, error } = outcome;
          take("fail", name, { cause, error: error === failureOf(cause).error ? undefined : error, nth });
        }
        break;
      }
      case "timer": {
        const { name, nth } = this.#open("timer", openTimers(flow, snapshot), input.key);
        take("timeOut", name, { nth });
        break;
      }
      case "decision": {
        const { decision, operator, note } = input;
        if (reason) this.lines.push({ kind: "omitted", seq, request: `operator.${decision}`, reason });
        else take(decision === "approved" ? "approve" : "deny", { operator, note: note || undefined });
        break;
      }
      case "transfer":
        take("transfer", input.outcome);
        break;
      case "answered_by":
        if (input.verdict === "voicemail") take("voicemail");
        break;
      case "hangup": {
        const usual = snapshot.parting?.kind === "hang_up" ? snapshot.parting.cause : "caller_hung_up";
        take("hangUp", { cause: input.cause === usual ? undefined : input.cause });
        break;
      }
      case "stop":
        take("stop");
        break;
      // The machine sees none of these.
      case "start":
      case "attach":
      case "lost":
      case "retry":
      case "fork":
      case "upgrade":
      case "unpark":
        break;
      default:
        input satisfies never;
    }
  }

  #keepTime(at: number): void {
    if (this.#timed && at !== this.#call.now) this.#take("at", iso(at));
  }

  #refused(seq: number, input: InputOf<"action">, reason: RefusalReason): void {
    this.#keepTime(input.at);
    const [keyed, stale] = [input.source === "keypad" || undefined, reason === "stale" || undefined];
    const { action } = input;
    const params = this.#paramsOf(input);
    const { verdict, thrown } = this.#call.try({ kind: "act", action, params, keyed, stale }).result;
    const isSame = (it: Verdict): boolean => !it.accepted && it.reason === reason;
    // A scenario fails where the flow throws, and has no params that are not an object.
    if (reason === "flow_error" || thrown !== undefined || !(input.params === null || isRecord(input.params)))
      this.lines.push({ kind: "omitted", seq, request: action, reason });
    else if (isSame(verdict))
      this.lines.push({ kind: "refusal", args: [action, params, { keyed, stale }], reason });
    // A scenario keeps a text as heard when a new stream would not.
    else if (reason === "not_heard") this.lines.push({ kind: "omitted", seq, request: action, reason });
    else {
      const now = verdict.accepted ? "accepted" : `refused as ${verdict.reason}`;
      throw new Error(`${action} was refused as ${reason}, and is now ${now}.`);
    }
  }

  /** With digits in place of each secret's handle. No two are the same, as no two handles are. */
  #paramsOf({ action, params }: InputOf<"action">): JsonObject {
    const declared = new Map(Object.entries(this.#call.flow.actions.get(action)?.params ?? {}));
    return Object.fromEntries(
      Object.entries(isRecord(params) ? params : {}).map(([name, given]) => {
        const length = isRecord(given) && declared.get(name)?.secret?.inner.length;
        return [
          name,
          length
            ? String(++this.standIns)
                .padStart(length, "0")
                .slice(-length)
            : given,
        ];
      }),
    );
  }

  /** Keys are counted anew when an operator takes a run up, and may be in another version of the flow. */
  #open<T extends object>(
    kind: "effect" | "timer",
    all: Named<T>[],
    key: string,
  ): { name: string; nth?: number } {
    const what = (it: object): unknown =>
      "event" in it ? it.event : [Object(it).name, Object(it).saga?.step];
    const started = this.#commands.find((it) => it.kind === `start_${kind}` && "key" in it && it.key === key);
    const alike = all.filter(({ open }) => !started || sameJson(what(open), what(started)));
    const found = alike.find((it) => it.key === key) ?? (started && alike[0]);
    if (!found) throw new Error(`The ${kind} ${key} is not running.`);
    return { name: found.name, nth: found.nth || undefined };
  }
}
