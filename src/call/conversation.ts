import { epochOf } from "../core/snapshot.ts";
import type { Lines } from "../core/stock-lines.ts";
import type { View } from "../core/view.ts";
import type { Cancel } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import type { JournalEntry, Run } from "../runtime/run.ts";
import { endingFacts, lostFact } from "../runtime/streams.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import { CallerInput } from "./caller-input.ts";
import { Budget, type CallLimits } from "./cost/budget.ts";
import { ledger } from "./cost/ledger.ts";
import type { Prices } from "./cost/usage.ts";
import { Floor } from "./floor.ts";
import { Hearing } from "./hearing.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { chooseMove, type ReadyMove } from "./moves.ts";
import type { Parts } from "./parts.ts";
import { Patience } from "./patience.ts";
import { unheardSteps } from "./recap.ts";
import { Replies } from "./replies.ts";
import { backFromTransfer, sinceTransfer, Transferring } from "./transferring.ts";
import { Verdict } from "./verdict.ts";
import { Voice } from "./voice.ts";
import type { VoiceModel } from "./voice-model.ts";

export interface ConversationOptions extends Omit<Parts, "floor" | "voice" | "hearing" | "keys"> {
  /** The whole journal so far. */
  past: readonly JournalEntry[];
  /** The caller has been talking to another node, or to an earlier process. */
  resumed: boolean;
  /** It is a placed call, and the carrier will say whether a person took it. */
  awaitsVerdict: boolean;
  models: readonly VoiceModel[];
  prices?: Prices;
  limits?: CallLimits;
  log: Log;
}

/** Joins a run to a voice model and a caller: it wires the parts together, and passes facts to the run. */
export class Conversation {
  readonly input: CallerInput;
  readonly transfers: Transferring;
  readonly #parts: Parts;
  readonly #replies: Replies;
  readonly #patience: Patience;
  readonly #verdict: Verdict;
  readonly #budget: Budget | undefined;
  readonly #maxSteps: number;
  readonly #unsubscribe: Cancel;
  #shown: View | undefined;
  #lastSeq: number;
  #closed = false;

  constructor({ past, resumed, awaitsVerdict, models, prices, limits, log, ...given }: ConversationOptions) {
    const { run, clock, screen, watcher, emit, wake } = given;
    const floor = new Floor(run.flow, run.view, past.at(-1)?.input.correlationId ?? "");
    const onFailure = (): void => given.deadAir.restart();
    const listener = (): CallerInput => this.input;
    this.#lastSeq = past.at(-1)?.seq ?? 0;
    this.#maxSteps = limits?.steps ?? Infinity;
    const spent = (): void => this.#patience.reached("cost_limit");
    this.#budget = limits?.micros ? new Budget(run, limits.micros, this.#lastSeq, spent) : undefined;
    const meter = prices && ledger(run, () => this.#lastSeq, prices, this.#budget);
    const cost = { meter, costLimited: this.#budget !== undefined };
    const voice = new Voice({ models, clock, log, screen, cost, watcher, emit, wake, onFailure, listener });
    const hearing = new Hearing(clock, voice, () => this.input.speechEnded(), wake);
    this.#parts = {
      ...given,
      floor,
      voice,
      hearing,
      keys: new KeyBuffer(clock, wake, () => floor.question.walk),
    };
    this.#patience = new Patience(this.#parts, (resumed && past[0]?.input.at) || clock.now());
    this.#replies = new Replies(this.#parts);
    this.input = new CallerInput(this.#parts, this.#patience);
    this.transfers = new Transferring(this.#parts, past, log);
    this.#verdict = new Verdict(this.#parts, past, awaitsVerdict, () => this.input.abandonTurn());
    if (resumed && !this.transfers.underWay && !backFromTransfer(past))
      floor.queueLine(run.language.lines.reconnected);
    const unheard = this.transfers.underWay ? [] : unheardSteps(sinceTransfer(past));
    for (const { input, commands } of unheard) floor.stepped(run.view, input, commands);
    for (const entry of unheard) this.#patience.stepped(entry);
    if (past.length > 1) this.#budget?.reread();
    this.#shown = run.view;
    emit(stateEvent(run.view));
    screen?.follow(run, past);
    this.#unsubscribe = run.subscribe((entry) => this.#stepped(entry));
  }

  get run(): Run {
    return this.#parts.run;
  }

  get correlationId(): string {
    return this.#parts.floor.correlationId;
  }

  get working(): boolean {
    return this.#parts.floor.view.working;
  }

  /** The caller waits for an effect or for an operator. */
  get holding(): boolean {
    return this.working || this.#parts.floor.view.awaitsOperator;
  }

  get callerSpeaking(): boolean {
    return this.#parts.hearing.callerSpeaking;
  }

  get callerBusy(): boolean {
    const { floor, hearing, keys } = this.#parts;
    // An entry that is complete is waiting for us, and not we for it.
    return floor.listens && (keys.empty ? hearing.callerSpeaking : !keys.peek(floor.view));
  }

  /** The caller spoke over a question, and only a transcript that may never come can say if it was an answer. */
  get unsureOfAnswer(): boolean {
    const { asksConsent, reading, answer } = this.#parts.floor.question;
    return asksConsent && reading?.complete === true && answer.awaitsTranscript;
  }

  /** What the call is doing when there is no move to make. */
  get rest(): CallActivity {
    const { run, floor, speaking } = this.#parts;
    if (speaking.playback.playing) return "speaking";
    if (this.callerBusy) return "hearing";
    const onHold = floor.view.actions.length === 0 && Object.keys(run.snapshot.timers).length > 0;
    const undecided = floor.partsUndecided || (floor.answeredBy === "pending" && floor.view.awaitsSpoken);
    return this.holding || onHold || undecided ? "thinking" : "listening";
  }

  /** Only last words are left. */
  get ending(): boolean {
    const { listens, leaving, view } = this.#parts.floor;
    return !listens && (leaving !== undefined || view.parting?.kind !== "transfer");
  }

  get endCause(): string {
    const { leaving, view } = this.#parts.floor;
    if (leaving) return leaving;
    if (view.parting?.kind === "hang_up") return view.parting.cause;
    return view.status === "parked" ? "run_parked" : "flow_finished";
  }

  next(): ReadyMove {
    if (this.transfers.underWay) return "transfer";
    if (this.#lastSeq >= this.#maxSteps) this.#patience.reached("step_limit");
    this.#patience.checkLimits();
    return chooseMove(this.#parts, this.#replies);
  }

  /** `waiting`: it is the caller's turn, and the line is quiet. */
  awaitCaller(waiting: boolean): void {
    this.#patience.watch(waiting);
    if (waiting) this.#parts.deadAir.restart();
  }

  /** A holding line asks nothing, but an answer that follows it no longer follows the question. */
  interjected(): void {
    const { question } = this.#parts.floor;
    if (question.reading?.complete) question.overtake();
  }

  /** The stream has dropped. False if the call was ending anyway. */
  suspend(): boolean {
    const { floor, voice, keys } = this.#parts;
    if (this.ending) return false;
    this.input.abandonTurn();
    keys.close();
    voice.release();
    floor.lastSaid.close();
    floor.question.reading?.cut();
    return true;
  }

  /** Some of the last words may have been lost with the stream, so they are said again. */
  resume(): void {
    const { floor, run } = this.#parts;
    const since = floor.lines.splice(0);
    floor.queueLine(run.language.lines.reconnected);
    floor.repeat(false);
    for (const line of since) if (!floor.lines.includes(line)) floor.queueLine(line);
  }

  reportLost(): void {
    const { run } = this.#parts;
    if (run.holdsCall && run.snapshot.graceEndsAt === undefined)
      void run.report(lostFact(epochOf(run.snapshot), "carrier", "The stream ended without a stop."));
  }

  /** Gives whether the journal shows the call to have ended as this node's, or nothing if it cannot be written. */
  async reportEnd(cause: string): Promise<boolean | undefined> {
    const { run, floor } = this.#parts;
    if (cause === "handed_over") this.reportLost();
    else if (cause !== "duplicate" && run.holdsCall && run.snapshot.caller === "present") {
      for (const fact of endingFacts(run, cause, floor.correlationId)) await run.report(fact);
    }
    return run.holdsCall && (run.snapshot.caller !== "present" || undefined);
  }

  leave(line: keyof Lines, cause: string): void {
    const { floor, run } = this.#parts;
    if (floor.listens) floor.leave(run.language.lines[line], cause);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    const { floor, voice, keys } = this.#parts;
    floor.leaving ??= "closed";
    this.input.abandonTurn();
    this.#patience.close();
    keys.close();
    voice.release();
    this.#verdict.close();
    this.run.services.usage.flush();
    this.#parts.screen?.close();
    this.#unsubscribe();
  }

  #stepped(entry: JournalEntry): void {
    const { input, commands } = entry;
    const { floor, run, keys, emit, wake } = this.#parts;
    const { view, question } = floor;
    this.#lastSeq = entry.seq;
    this.transfers.stepped(entry);
    this.#verdict.stepped(entry);
    floor.stepped(run.view, input, commands);
    if (floor.question !== question && floor.question.sprung) keys.abandon(view);
    this.#patience.stepped(entry);
    if (input.kind === "effect" || input.kind === "retry") this.#budget?.reread();
    const inSaga = input.kind === "effect" && entry.entered.length === 0 && run.view.working;
    const unseen = inSaga || ["heard", "lost", "attach", "retry"].includes(input.kind);
    if (run.view !== this.#shown && !unseen) emit(stateEvent(run.view));
    this.#shown = run.view;
    wake();
  }
}

function stateEvent({ state, actions, lookups, secret }: View): CallEvent {
  const names = (offers: { name: string }[]): string[] => offers.map(({ name }) => name);
  return {
    type: "state",
    state,
    actions: names(actions),
    tools: names(lookups),
    secret: secret !== undefined,
  };
}
