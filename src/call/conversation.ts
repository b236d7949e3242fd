import { randomUUID } from "node:crypto";
import { QUICK_EFFECT_MS } from "../membrane/membrane.ts";
import type { Run } from "../runtime/run.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import { Dispatch } from "./dispatch.ts";
import type { Hearing } from "./hearing.ts";
import type { KeyBuffer, KeyEntry } from "./key-buffer.ts";
import { type Move, nextMove, type Situation } from "./next-move.ts";
import type { Speaking } from "./speaking.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import type { Voice } from "./voice.ts";

/** Replies with tool calls in a row, with no word from the caller, before the model is made to stop. */
const MAX_TOOL_ROUNDS = 6;
const MAX_LINES = 32;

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
  /** The view's turn for which each was last done. */
  readonly #done = { opened: 0, settled: 0, reported: 0 };
  #owesAnswer = false;
  #owesResult = false;
  #toolRounds = 0;
  #leaving: string | undefined;

  constructor(parts: ConversationParts, correlationId: string) {
    this.#parts = parts;
    this.#dispatch = new Dispatch(parts.run, parts.emit);
    this.correlationId = correlationId;
  }

  /** A goodbye is not cut short. */
  get listens(): boolean {
    return this.#leaving === undefined && this.#parts.run.view.status === "active";
  }

  /** What the call is doing when there is no move to make. */
  get rest(): CallActivity {
    const { run, speaking, hearing, keys } = this.#parts;
    if (speaking.playback.playing) return "speaking";
    if (hearing.callerSpeaking || !keys.empty) return "hearing";
    return run.view.working ? "thinking" : "listening";
  }

  get endCause(): string {
    return this.#leaving ?? (this.#parts.run.view.status === "parked" ? "run_parked" : "flow_finished");
  }

  queueLine(text: string): void {
    if (this.#lines.length < MAX_LINES) this.#lines.push(text);
  }

  callerBegan(): void {
    if (!this.listens) return;
    this.correlationId = randomUUID();
    this.#toolRounds = 0;
    this.#parts.speaking.interrupt();
  }

  callerFinished(typed?: string): void {
    this.#owesAnswer = true;
    if (typed !== undefined && this.#typed.length < MAX_LINES) this.#typed.push(typed);
  }

  askAgain(): void {
    this.#done.opened = 0;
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
    const { view } = run;
    const moves: Record<Exclude<Move, "wait" | "hang_up">, () => Promise<void>> = {
      say_lines: () => this.#sayLines(),
      settle: () => {
        this.#done.settled = view.turn;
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
    const { run, voice, speaking, hearing, keys } = this.#parts;
    const { view } = run;
    return {
      view,
      briefed: voice.isBriefed(view),
      opened: this.#done.opened === view.turn,
      settled: this.#done.settled === view.turn,
      reported: this.#done.reported === view.turn,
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

  async #say(text: string, ifUnheard: () => void): Promise<void> {
    const { voice, speaking } = this.#parts;
    voice.session?.tell({ from: "agent", text });
    await speaking.say(text, (playedMs) => {
      voice.session?.tell({ from: "system", text: `The caller cut in before the end of: "${text}"` });
      if (playedMs === 0) ifUnheard();
    });
  }

  async #sayLines(): Promise<void> {
    // The model keeps the record of what was said, so it is opened first.
    const { run, voice } = this.#parts;
    if (!voice.session && this.listens) return voice.brief(run.view);
    const text = this.#lines.splice(0).join(" ");
    await this.#say(text, () => this.queueLine(text));
  }

  async #openVerbatim(): Promise<void> {
    const { run, keys } = this.#parts;
    const { view } = run;
    this.#done.opened = view.turn;
    // What came before the words cannot be an answer to them.
    this.#owesAnswer = this.#owesResult = false;
    this.#typed.length = 0;
    keys.clear();
    const stock = view.status === "parked" ? STOCK_LINES.parked : STOCK_LINES.holding;
    await this.#say(view.say ?? stock, () => this.askAgain());
  }

  async #reply(): Promise<void> {
    const { run, voice, speaking } = this.#parts;
    const { session } = voice;
    const { view } = run;
    const { correlationId } = this;
    this.#done.opened = view.turn;
    this.#owesAnswer = this.#owesResult = false;
    if (!session) return;
    if (this.#toolRounds >= MAX_TOOL_ROUNDS) {
      if (view.status === "active")
        this.queueLine(`${STOCK_LINES.stuck} ${view.say ?? view.prompt ?? ""}`.trim());
      return;
    }
    for (const text of this.#typed.splice(0)) session.tell({ from: "caller", text });

    const reply = await speaking.reply(session).catch((error: unknown) => voice.fail(session, error));
    if (!reply || reply.calls.length === 0) return;
    this.#toolRounds += 1;
    const mayRun = (): boolean => !reply.interrupted && this.correlationId === correlationId;
    await this.#dispatch.toolCalls(session, reply.calls, { turn: view.turn, correlationId }, mayRun);
    this.#noteSettled();
    this.#owesResult = true;
  }

  /** The membrane has waited for a quick effect already, so a holding line is due at once. */
  #noteSettled(): void {
    this.#done.settled = this.#parts.run.view.turn;
  }

  async #reportSpoken(): Promise<void> {
    const { run } = this.#parts;
    const { turn } = run.view;
    const { correlationId } = this;
    this.#done.reported = this.#done.opened = turn;
    const reason = "The state's opening words are over.";
    await run.send({ kind: "spoken", turn, id: `spoken:${turn}`, source: "carrier", reason, correlationId });
  }

  async #takeKeys(entry: KeyEntry): Promise<void> {
    const { run, voice, keys, hearing } = this.#parts;
    const { view } = run;
    keys.consume(entry);
    hearing.speechEnded();
    this.#owesAnswer = this.#owesResult = false;
    if (view.working && entry.reading.kind === "meaningless") return;
    const origin = { turn: view.turn, correlationId: this.correlationId };
    const complaint = await this.#dispatch.keys(voice.session, entry, origin);
    this.#noteSettled();
    if (complaint === undefined) return;
    keys.clear();
    this.queueLine(complaint);
    this.askAgain();
  }
}
