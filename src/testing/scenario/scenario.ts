import { aside } from "../../check/dialogue.ts";
import { failureOf, find, type Move, openEffects, openTimers, START } from "../../check/moves.ts";
import { openingOf } from "../../check/world.ts";
import { FlowError } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import type { Ending, Failure, TransferOutcome, Verdict } from "../../core/input.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { NO_WALK, type Walk } from "../../core/key-walk.ts";
import { readKeys } from "../../core/keypad.ts";
import { openingWith, readInputs } from "../../core/no-call.ts";
import { type RunStatus, stateName } from "../../core/snapshot.ts";
import { parseParams } from "../../core/values/params.ts";
import { type View, viewOf } from "../../core/view.ts";
import { type LastCall, PureCall } from "./pure-call.ts";
import { checkStubs, endingOf, type Stub } from "./stubs.ts";

/** Effects or timers that follow one another with no word from the test. */
const MAX_IN_A_ROW = 1_000;

export interface ScenarioOptions {
  /** These end as soon as they start. Any other stays open until `finish`, `fail` or `settle`. */
  effects?: Record<string, Stub>;
  /** Makes it a call that was placed, with these inputs. */
  placed?: JsonObject;
  /** What a flow with no call starts with. */
  input?: JsonObject;
  /** `placed` or `input` holds the inputs as the flow gets them, such as an amount in cents, and is not parsed. */
  parsed?: boolean;
  from?: string;
  to?: string;
  /** Where the same caller's last call stopped, for `call.rang_back`. */
  lastCall?: LastCall;
  /** Defaults to Monday 7 January 2030, 17:00 UTC. */
  now?: Date | string;
}

/** Tells apart two of one name that are open at once. It counts from 0. */
interface Which {
  nth?: number;
}

interface Keyed {
  /** It came from the keypad, and not from the model. */
  keyed?: boolean;
}

interface Operator {
  operator?: string;
  note?: string;
}

function timeOf(what: string, time: Date | string | number): number {
  const ms = new Date(time).getTime();
  if (Number.isNaN(ms)) throw new FlowError(`${what}: ${time} is not a date.`);
  return ms;
}

/** Each step gives the scenario back, and throws with the dialogue so far if it is refused or the flow throws. */
export class Scenario {
  readonly #call: PureCall;
  readonly #stubs: Record<string, Stub>;
  #keyed: { turn: number; walk: Walk } | undefined;

  constructor(call: PureCall, stubs: Record<string, Stub> = {}) {
    this.#call = call;
    this.#stubs = stubs;
    this.#endEffects(false);
  }

  get state(): string {
    return stateName(this.#call.flow, this.#call.snapshot);
  }

  get status(): RunStatus {
    return this.#call.snapshot.status;
  }

  get context(): JsonObject {
    return structuredClone(this.#call.snapshot.context);
  }

  /** How a run with no call has ended: its output, or why it failed. Undefined until then. */
  get result(): Ending | undefined {
    return structuredClone(this.#call.snapshot.result);
  }

  /** The actions that the state offers. */
  get actions(): string[] {
    return this.#view.actions.map(({ name }) => name);
  }

  /** The look-ups that the state offers. */
  get tools(): string[] {
    return this.#view.lookups.map(({ name }) => name);
  }

  get path(): string[] {
    return [...this.#call.path];
  }

  /** The flow's `say` texts and prompts so far. */
  get said(): string[] {
    return [...this.#call.said];
  }

  /** Every effect that has been started, in order. */
  get effects(): { name: string; input: Json }[] {
    return structuredClone(this.#call.started);
  }

  get dialogue(): string {
    return this.#call.lines.join("\n");
  }

  /** The model takes an action. A secret is keyed in, and words that must be heard first are played. */
  act(action: string, params: JsonObject = {}, { keyed }: Keyed = {}): this {
    return this.#answer(({ actions, repairs }) => {
      const offered = [...actions, ...repairs].find(({ name }) => name === action);
      return { kind: "act", action, params, keyed: keyed || offered?.keypadOnly || undefined };
    });
  }

  /** The caller hears the required text to its end and says yes, and the model takes the consent action. */
  agree(action: string, { keyed }: Keyed = {}): this {
    return this.#answer(() => ({ kind: "agree", action, keyed: keyed || undefined }));
  }

  /** The caller keys in one entry, such as a menu's key or a whole PIN. */
  press(keys: string): this {
    if (this.#view.awaitsSpoken) this.listen();
    const view = this.#view;
    const walk = this.#keyed?.turn === view.turn ? this.#keyed.walk : NO_WALK;
    const read = readKeys(view, keys.replace(/(.)#$/, "$1"), true, walk);
    this.#keyed = read.kind === "onward" ? { turn: view.turn, walk: read.walk } : undefined;
    if (read.kind === "onward") return this;
    if (read.kind !== "action") throw this.#call.error(`The keys ${keys} mean nothing in ${view.state}.`);
    const { action, params } = read;
    const consents = view.actions.some(({ name, consent }) => consent && name === action);
    return this.#answer(() => ({
      ...(consents ? { kind: "agree" } : { kind: "act", params }),
      action,
      keyed: true,
    }));
  }

  /**
   * The model alone tries an action, with nothing played and no yes from the caller. A refusal is returned.
   * `stale`: it answers the question before the present one.
   */
  attempt(action: string, params: JsonObject = {}, how: Keyed & { stale?: boolean } = {}): Verdict {
    const [keyed, stale] = [how.keyed || undefined, how.stale || undefined];
    const step = this.#call.try({ kind: "act", action, params, keyed, stale });
    this.#call.keep(step);
    this.#endEffects(false);
    return step.result.verdict;
  }

  /** The state's words play to their end. */
  listen(): this {
    return this.#take({ kind: "listen" });
  }

  finish(effect: string, stub?: Stub, { nth }: Which = {}): this {
    const { flow, snapshot } = this.#call;
    return this.#take(endingOf(flow, find("effect", openEffects(snapshot), effect, nth), stub));
  }

  fail(effect: string, { nth, cause, error }: Which & Partial<Omit<Failure, "status">> = {}): this {
    return this.#take({
      kind: "fail",
      effect,
      nth,
      ...failureOf(cause),
      ...(error !== undefined && { error }),
    });
  }

  /** Ends every open effect, and those that follow, each with its stub or its first outcome. */
  settle(): this {
    return this.#endEffects(true);
  }

  /** Moves the clock on, and fires each timer whose time comes. */
  wait(ms: number): this {
    if (!(Number.isFinite(ms) && ms >= 0)) throw new FlowError(`wait() takes milliseconds, and not ${ms}.`);
    const call = this.#call;
    const until = call.now + ms;
    call.lines.push(aside(`${ms / 1_000} s pass`));
    for (let count = 0; count < MAX_IN_A_ROW; count += 1) {
      const [next] = openTimers(call.flow, call.snapshot);
      call.now = Math.min(until, next?.open.dueAt ?? until);
      if (!next || next.open.dueAt > until) return this;
      this.timeOut(next.name);
    }
    throw new FlowError(`More than ${MAX_IN_A_ROW} timers fire in one wait(). Wait for less.`);
  }

  /** Sets the clock, and fires no timer. */
  at(time: Date | string): this {
    this.#call.now = timeOf("at()", time);
    return this;
  }

  /** Fires the timer of a state, or the one that raises an event, and leaves the clock where it is. */
  timeOut(timer: string, { nth }: Which = {}): this {
    return this.#take({ kind: "timeOut", timer, nth });
  }

  approve(by: Operator = {}): this {
    return this.#take({ kind: "decide", decision: "approved", ...by });
  }

  deny(by: Operator = {}): this {
    return this.#take({ kind: "decide", decision: "denied", ...by });
  }

  transfer(outcome: TransferOutcome): this {
    return this.#take({ kind: "transfer", outcome });
  }

  voicemail(): this {
    return this.#take({ kind: "voicemail" });
  }

  /** The call ends: by default as the flow has asked, or else because the caller hangs up. */
  hangUp({ cause }: { cause?: string } = {}): this {
    return this.#take({ kind: "hangUp", cause });
  }

  /** A run with no call is stopped, as a child is when its parent leaves the state. */
  stop(): this {
    return this.#take({ kind: "stop" });
  }

  get #view(): View {
    return viewOf(this.#call.flow, this.#call.snapshot);
  }

  #take(move: Move): this {
    this.#call.insist(this.#call.try(move));
    return this.#endEffects(false);
  }

  /** It listens only where it has to, as a caller may also answer early. */
  #answer(moveIn: (view: View) => Move): this {
    for (let count = 0; count < MAX_IN_A_ROW; count += 1) {
      const view = this.#view;
      const { verdict, thrown } = this.#call.try(moveIn(view)).result;
      const unplayed = view.awaitsSpoken || (view.readBack && !view.heard);
      if (verdict.accepted || thrown !== undefined || !unplayed) break;
      this.listen();
    }
    return this.#take(moveIn(this.#view));
  }

  #endEffects(all: boolean): this {
    const call = this.#call;
    for (let count = 0; count < MAX_IN_A_ROW; count += 1) {
      const next = openEffects(call.snapshot).find(({ name }) => all || Object.hasOwn(this.#stubs, name));
      if (!next) return this;
      call.insist(call.try(endingOf(call.flow, next, this.#stubs[next.name])));
    }
    throw new FlowError(`Effects follow one another without end in ${this.state}.`);
  }
}

/**
 * One call to a flow, on the production `step`, with no model, database or real time.
 *
 * @example
 * const call = scenario(bank, { effects: { signIn: "wrong" } }).press("123456").press("0000");
 * expect(call.state).toBe("awaitingId");
 */
export function scenario(flow: Flow, options: ScenarioOptions = {}): Scenario {
  if (flow?.kind !== "ringfence.flow")
    throw new FlowError("scenario() takes a flow, from defineFlow() or readFlow().");
  const { effects = {} } = options;
  checkStubs(flow, effects);
  return new Scenario(openCall(flow, options), effects);
}

export function openCall(flow: Flow, options: ScenarioOptions): PureCall {
  const { placed, input = {}, parsed, from, to, lastCall } = options;
  const now = timeOf("now", options.now ?? START);
  if (flow.calls && options.input) throw new FlowError(`input: ${flow.name} has calls. Use placed.`);
  if (!flow.calls && placed) throw new FlowError(`placed: ${flow.name} has no calls. Use input.`);
  if (!flow.calls) return new PureCall(flow, openingWith(parsed ? input : readInputs(flow, input, now)), now);
  const read =
    placed && !parsed ? parseParams(flow.inputs, placed, { language: flow.language, now }) : undefined;
  if (read && !read.ok) throw new FlowError(`placed: ${read.hint}`);
  return new PureCall(flow, openingOf((read?.value as JsonObject) ?? placed, from, to), now, lastCall);
}
