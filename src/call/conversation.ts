import { randomUUID } from "node:crypto";
import type { Command } from "../core/advance.ts";
import type { Source } from "../core/input.ts";
import type { View } from "../core/view.ts";
import { QUICK_EFFECT_MS } from "../membrane/membrane.ts";
import type { Run } from "../runtime/run.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import { Dispatch } from "./dispatch.ts";
import type { Hearing } from "./hearing.ts";
import type { KeyBuffer, KeyEntry } from "./key-buffer.ts";
import { type Move, nextMove, type Situation } from "./next-move.ts";
import { Question } from "./question.ts";
import type { Speaking } from "./speaking.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import type { Voice } from "./voice.ts";

/** Replies with tool calls in a row, with no word from the caller, before the model is made to stop. */
const MAX_TOOL_ROUNDS = 6;
const MAX_LINES = 32;
/** Exact words that are cut off sooner than this have not been asked, so a stray key or "yes" cannot answer them. */
const LEAST_HEARD_MS = 1_500;

export interface ConversationParts {
  run: Run;
  voice: Voice;
  speaking: Speaking;
  hearing: Hearing;
  keys: KeyBuffer;
  emit(event: CallEvent): void;
}

/** Turn-taking: what the caller is owed, and the moves that pay it. `nextMove` chooses among them. */
export class Conversation {
  /** New at each turn of the caller. */
  correlationId: string;
  readonly #parts: ConversationParts;
  readonly #dispatch: Dispatch;
  readonly #lines: string[] = [];
  readonly #typed: string[] = [];
  #view: View;
  #question: Question;
  #owesAnswer = false;
  #owesResult = false;
  #toolRounds = 0;
  #leaving: string | undefined;

  constructor(parts: ConversationParts, correlationId: string) {
    this.#parts = parts;
    this.#dispatch = new Dispatch(parts.run, parts.emit);
    this.correlationId = correlationId;
    this.#view = parts.run.view;
    this.#question = new Question();
  }

  get view(): View {
    return this.#view;
  }

  /** A goodbye is not cut short. */
  get listens(): boolean {
    return this.#leaving === undefined && this.#view.status === "active";
  }

  /** What the call is doing when there is no move to make. */
  get rest(): CallActivity {
    const { run, speaking, hearing, keys } = this.#parts;
    if (speaking.playback.playing) return "speaking";
    if (hearing.callerSpeaking || !keys.empty) return "hearing";
    const onHold = this.#view.actions.length === 0 && Object.keys(run.snapshot.timers).length > 0;
    return this.#view.working || onHold ? "thinking" : "listening";
  }

  get endCause(): string {
    return this.#leaving ?? (this.#view.status === "parked" ? "run_parked" : "flow_finished");
  }

  stepped(source: Source, commands: readonly Command[]): void {
    for (const command of commands) if (command.kind === "say") this.queueLine(command.text);
    const before = this.#view;
    this.#view = this.#parts.run.view;
    if (this.#view.turn === before.turn) return;
    this.#question = new Question({ view: before, source });
    if (this.#question.sprung) this.#parts.keys.abandon(before);
  }

  queueLine(text: string): void {
    if (this.#lines.length < MAX_LINES) this.#lines.push(text);
  }

  callerBegan(): void {
    if (!this.listens) return;
    this.correlationId = randomUUID();
    this.#toolRounds = 0;
    this.#parts.speaking.interrupt();
    if (this.#question.opened) this.#question.answeredEarly = false;
  }

  callerFinished(typed?: string): void {
    this.#owesAnswer = true;
    if (typed !== undefined && this.#typed.length < MAX_LINES) this.#typed.push(typed);
  }

  askAgain(): void {
    this.#question.opened = false;
  }

  leave(line: string, cause: string): void {
    if (this.#leaving !== undefined) return;
    this.#leaving = cause;
    this.queueLine(line);
  }

  /** The next move, ready to run, or why there is none. */
  next(): (() => Promise<void>) | "wait" | "hang_up" {
    const now = this.#situation();
    const { run, voice, hearing } = this.#parts;
    const view = this.#view;
    const moves: Record<Exclude<Move, "wait" | "hang_up">, () => Promise<void>> = {
      say_lines: () => this.#sayLines(),
      settle: () => {
        this.#question.settled = true;
        return run.settle(QUICK_EFFECT_MS);
      },
      brief: () => voice.brief(view).then(() => hearing.releaseHeld()),
      open_verbatim: () => this.#openVerbatim(),
      reply: () => this.#reply(),
      report_spoken: () => this.#reportSpoken(),
      take_keys: () => this.#takeKeys(now.entry as KeyEntry),
    };
    const move = nextMove(now);
    return move === "wait" || move === "hang_up" ? move : moves[move];
  }

  #situation(): Situation {
    const { voice, speaking, hearing, keys } = this.#parts;
    const view = this.#view;
    return {
      view,
      briefed: voice.isBriefed(view),
      question: this.#question,
      hasLines: this.#lines.length > 0,
      leaving: this.#leaving !== undefined,
      playing: speaking.playback.playing,
      callerSpeaking: hearing.callerSpeaking,
      keying: !keys.empty,
      entry: keys.peek(view),
      owesResult: this.#owesResult,
      owesAnswer: this.#owesAnswer,
    };
  }

  async #say(text: string, onCut: (playedMs: number) => void): Promise<void> {
    const { voice, speaking } = this.#parts;
    voice.session?.tell({ from: "agent", text });
    await speaking.say(text, (playedMs) => {
      voice.session?.tell({ from: "system", text: `The caller cut in before the end of: "${text}"` });
      onCut(playedMs);
    });
  }

  async #sayLines(): Promise<void> {
    // The model keeps the record of what was said, so it is opened first.
    const { voice } = this.#parts;
    if (!voice.session && this.listens) return voice.brief(this.#view);
    const text = this.#lines.splice(0).join(" ");
    await this.#say(text, (playedMs) => playedMs === 0 && this.queueLine(text));
  }

  async #openVerbatim(): Promise<void> {
    const [view, question] = [this.#view, this.#question];
    question.opened = true;
    // What came before the words cannot be an answer to them.
    this.#owesAnswer = this.#owesResult = false;
    this.#typed.length = 0;
    this.#parts.keys.abandon(view);
    const stock = view.status === "parked" ? STOCK_LINES.parked : STOCK_LINES.holding;
    const least = view.say && view.actions.length > 0 ? LEAST_HEARD_MS : 1;
    await this.#say(view.say ?? stock, (playedMs) => {
      if (playedMs < least) question.opened = false;
    });
  }

  async #reply(): Promise<void> {
    const { voice, speaking, keys } = this.#parts;
    const { session } = voice;
    const { correlationId } = this;
    const [view, question, answering] = [this.#view, this.#question, this.#owesAnswer];
    const opening = !question.opened;
    if (opening && question.sprung) {
      question.answeredEarly ||= answering;
      keys.abandon(view);
    }
    question.opened = true;
    this.#owesAnswer = this.#owesResult = false;
    if (!session) return;
    const own = view.say ?? view.prompt;
    if (this.#toolRounds >= MAX_TOOL_ROUNDS) {
      if (this.listens) this.queueLine(`${STOCK_LINES.stuck} ${own ?? ""}`.trim());
      return;
    }
    for (const text of this.#typed.splice(0)) session.tell({ from: "caller", text });

    const onUnheard = (): void => {
      if (opening) question.opened = false;
    };
    const reply = await speaking
      .reply(session, onUnheard)
      .catch((error: unknown) => voice.fail(session, error));
    if (!reply) return;
    if (reply.calls.length === 0) {
      const filler = own ?? (answering ? STOCK_LINES.sayAgain : undefined);
      if (filler && !reply.spoke && !reply.interrupted) this.queueLine(filler);
      return;
    }
    this.#toolRounds += 1;
    const mayRun = (): boolean => !reply.interrupted && this.correlationId === correlationId;
    const turn = question.answeredEarly ? view.turn - 1 : view.turn;
    await this.#dispatch.toolCalls(session, reply.calls, { turn, correlationId }, mayRun);
    this.#afterDispatch();
    this.#owesResult = true;
  }

  #afterDispatch(): void {
    // The membrane has waited for a quick effect already, so a holding line is due at once.
    this.#question.settled = true;
    // Asking again would let the caller cancel something that may have been done.
    if (this.#parts.run.inDoubt) this.leave(STOCK_LINES.parked, "server_error");
  }

  async #reportSpoken(): Promise<void> {
    const { turn } = this.#view;
    const { correlationId } = this;
    this.#question.reported = this.#question.opened = true;
    const reason = "The state's opening words are over.";
    await this.#parts.run.send({
      kind: "spoken",
      turn,
      id: `spoken:${turn}`,
      source: "carrier",
      reason,
      correlationId,
    });
  }

  async #takeKeys(entry: KeyEntry): Promise<void> {
    const { voice, keys, hearing } = this.#parts;
    const view = this.#view;
    keys.consume(entry);
    hearing.speechEnded();
    this.#owesAnswer = this.#owesResult = false;
    if (view.actions.length === 0 || (view.working && entry.reading.kind === "meaningless")) return;
    const origin = { turn: view.turn, correlationId: this.correlationId };
    const complaint = await this.#dispatch.keys(voice.session, entry, origin);
    this.#afterDispatch();
    if (complaint === undefined || !this.listens) return;
    keys.clear();
    this.queueLine(complaint);
    this.askAgain();
  }
}
