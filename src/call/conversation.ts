import type { Parting } from "../core/call-control.ts";
import type { AnsweredBy, Fact, TransferOutcome } from "../core/input.ts";
import { epochOf } from "../core/snapshot.ts";
import type { Lines } from "../core/stock-lines.ts";
import type { View } from "../core/view.ts";
import type { Cancel } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import type { Draft, JournalEntry, Run } from "../runtime/run.ts";
import { endingFacts, lostFact, transferFact } from "../runtime/streams.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import { CallerInput } from "./caller-input.ts";
import { Floor } from "./floor.ts";
import { Hearing } from "./hearing.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { chooseMove, type ReadyMove } from "./moves.ts";
import type { Parts } from "./parts.ts";
import { Patience } from "./patience.ts";
import { unheardSteps } from "./recap.ts";
import { Replies } from "./replies.ts";
import { Voice } from "./voice.ts";
import type { VoiceModel } from "./voice-model.ts";

/** Longer than a carrier's own limit on listening to a voicemail's greeting. */
export const VERDICT_WAIT_MS = 65_000;

export interface ConversationOptions extends Omit<Parts, "floor" | "voice" | "hearing" | "keys"> {
  /** The whole journal so far. */
  past: readonly JournalEntry[];
  /** The caller has been talking to another node, or to an earlier process. */
  resumed: boolean;
  models: readonly VoiceModel[];
  log: Log;
}

/** Joins a run to a voice model and a caller: it wires the parts together, and passes facts to the run. */
export class Conversation {
  readonly input: CallerInput;
  readonly #parts: Parts;
  readonly #replies: Replies;
  readonly #patience: Patience;
  readonly #cancels: Cancel[] = [];
  readonly #verdict = Promise.withResolvers<{ verdict: AnsweredBy; reason: string }>();
  #shown: View | undefined;
  #closed = false;

  constructor({ past, resumed, models, log, ...given }: ConversationOptions) {
    const { run, clock, emit, wake } = given;
    const floor = new Floor(run.view, past.at(-1)?.input.correlationId ?? "");
    const onFailure = (): void => given.deadAir.restart();
    const voice = new Voice({ models, clock, log, emit, wake, onFailure, listener: () => this.input });
    const hearing = new Hearing(
      clock,
      () => voice.session,
      () => this.input.speechEnded(),
      wake,
    );
    this.#parts = { ...given, floor, voice, hearing, keys: new KeyBuffer(clock, wake) };
    this.#patience = new Patience(this.#parts, (resumed && past[0]?.input.at) || clock.now());
    this.#replies = new Replies(this.#parts);
    this.input = new CallerInput(this.#parts, this.#patience);
    if (resumed) floor.queueLine(run.flow.lines.reconnected);
    if (past.some(({ input }) => input.kind === "answered_by" && input.verdict === "voicemail"))
      floor.answeredBy = "voicemail";
    for (const { input, commands } of unheardSteps(past)) floor.stepped(run.view, input, commands);
    this.#shown = run.view;
    emit(stateEvent(run.view));
    this.#cancels.push(run.subscribe((entry) => this.#stepped(entry)));
  }

  get run(): Run {
    return this.#parts.run;
  }

  get parting(): Parting | undefined {
    return this.#parts.floor.view.parting;
  }

  get working(): boolean {
    return this.#parts.floor.view.working;
  }

  /** The caller waits for an effect or for an operator. */
  get holding(): boolean {
    return this.working || this.#parts.floor.view.awaitsOperator;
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

  get endCause(): string {
    const { leaving, view } = this.#parts.floor;
    if (leaving) return leaving;
    if (view.parting?.kind === "hang_up") return view.parting.cause;
    return view.status === "parked" ? "run_parked" : "flow_finished";
  }

  next(): ReadyMove {
    this.#patience.checkTime();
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

  awaitVerdict(verdict: Promise<AnsweredBy>): void {
    const { floor, run, clock, wake } = this.#parts;
    floor.answeredBy = "pending";
    this.#cancels.push(
      clock.after(VERDICT_WAIT_MS, () => {
        if (floor.answeredBy === "pending") floor.answeredBy = undefined;
        wake();
      }),
    );
    void verdict.then((it) =>
      this.#verdict.resolve({ verdict: it, reason: `The carrier's verdict: ${it}.` }),
    );
    void this.#verdict.promise.then((first) =>
      run.report(this.#draft({ kind: "answered_by", verdict: first.verdict }, "answered_by", first.reason)),
    );
  }

  /** The stream has dropped. False if the call was ending anyway. */
  suspend(): boolean {
    const { floor, voice, keys } = this.#parts;
    if (!floor.listens) return false;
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
    floor.queueLine(run.flow.lines.reconnected);
    floor.repeat(false);
    for (const line of since) if (!floor.lines.includes(line)) floor.queueLine(line);
  }

  reportLost(): void {
    const { run } = this.#parts;
    if (run.holdsCall && run.snapshot.graceEndsAt === undefined)
      void run.report(lostFact(epochOf(run.snapshot), "carrier", "The stream ended without a stop."));
  }

  async reportTransfer(key: string, outcome: TransferOutcome): Promise<void> {
    await this.#parts.run.send(transferFact(key, outcome, this.#parts.floor.correlationId));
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
    if (floor.listens) floor.leave(run.flow.lines[line], cause);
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
    for (const cancel of this.#cancels) cancel();
  }

  #stepped({ input, commands }: JournalEntry): void {
    const { floor, run, keys, speaking, emit, wake } = this.#parts;
    const { view, question } = floor;
    if (input.kind === "transfer") floor.transferTurn = floor.correlationId;
    if (input.kind === "answered_by") {
      floor.answeredBy = input.verdict === "voicemail" ? "voicemail" : undefined;
      // What was being said over the greeting is of no use to whoever plays the message back.
      if (floor.answeredBy) {
        this.input.abandonTurn();
        speaking.interrupt();
        floor.lines.length = 0;
      }
    }
    floor.stepped(run.view, input, commands);
    // Detection can take a long hello for a recording, but no recording presses keys or gives consent.
    if (input.source === "keypad" || commands.some(({ kind }) => kind === "grant_consent")) {
      this.#verdict.resolve({ verdict: "person", reason: "The caller has acted as only a person can." });
    }
    if (floor.question !== question && floor.question.sprung) keys.abandon(view);
    if (run.view !== this.#shown && !["heard", "lost", "attach", "retry"].includes(input.kind))
      emit(stateEvent(run.view));
    this.#shown = run.view;
    wake();
  }

  #draft(fact: Fact, id: string, reason: string): Draft<Fact> {
    return { ...fact, id, reason, source: "carrier", correlationId: this.#parts.floor.correlationId };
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
