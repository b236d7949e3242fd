import type { Command } from "../core/advance.ts";
import type { Flow } from "../core/flow.ts";
import type { Input } from "../core/input.ts";
import { NO_WALK } from "../core/key-walk.ts";
import type { Locale } from "../core/language.ts";
import type { View } from "../core/view.ts";
import { Recent } from "../host/recent.ts";
import { reportsDeed } from "./claims.ts";
import { LastSaid } from "./last-said.ts";
import { Question } from "./question.ts";
import { reworded } from "./reworded.ts";

const MAX_LINES = 32;
const MAX_RETELLINGS = 2;

type Taken = "anything" | "keys" | "nothing";

function takenBy({ status, parting, secret }: View): Taken {
  if (status !== "active" || parting) return "nothing";
  return secret === "keyed" ? "keys" : "anything";
}

/** What the caller is owed. The caller's turns and the machine's steps add to it, and moves pay it. */
export class Floor {
  /** Why the call is to end, whatever the machine's state. */
  leaving: string | undefined;
  /** A placed call's voicemail verdict. */
  answeredBy: "pending" | "voicemail" | undefined;
  /** What the view lets the caller do. Each frame of audio asks, so it is kept beside the two above. */
  #takes: Taken;
  #view: View;
  /** New at each turn of the caller. */
  correlationId: string;
  question: Question;
  readonly lines: string[] = [];
  readonly typed: string[] = [];
  /** The caller has finished a turn that has had no reply. */
  owesAnswer = false;
  /** The model has something that it has not spoken to. */
  owesResult = false;
  /** That result answers a question in passing, which the words of the next state would not. */
  inPassing = false;
  owesForgetting = false;
  /** The caller's last turn cut the agent off. */
  cutIn = false;
  /** The caller last answered with keys, and not because they had to. */
  byKeypad = false;
  /** The turn of the caller that last led to a transfer. It cannot lead to another. */
  transferTurn: string | undefined;
  readonly lastSaid = new LastSaid();
  readonly #consented = new Recent<string, true>(MAX_LINES);
  readonly #retellings = new Recent<string, number>(MAX_LINES);
  readonly #wordedIn = new Recent<string, Locale>(MAX_LINES);
  readonly #flow: Flow;

  constructor(flow: Flow, view: View, correlationId: string) {
    this.#flow = flow;
    this.#view = view;
    this.#takes = takenBy(view);
    this.question = new Question(view);
    this.correlationId = correlationId;
  }

  get view(): View {
    return this.#view;
  }

  /** A goodbye, or the words before a transfer, are not cut short. Nor is a message, by a voicemail's beep. */
  get listens(): boolean {
    return this.leaving === undefined && this.#takes !== "nothing" && this.answeredBy !== "voicemail";
  }

  /** A secret is being keyed in, so the model must not hear the caller. */
  get keysOnly(): boolean {
    return this.#takes === "keys";
  }

  /** The flow would end or transfer a placed call, which may yet prove to have reached a voicemail. */
  get partsUndecided(): boolean {
    const { status, parting } = this.view;
    return this.answeredBy === "pending" && status === "active" && parting?.aside === false;
  }

  stepped(view: View, input: Input, commands: readonly Command[]): void {
    const before = this.view;
    if (input.kind === "action" && input.source === "keypad") this.keyed();
    else if (input.source === "model") this.byKeypad = false;
    this.#view = view;
    this.#takes = takenBy(view);
    const texts = commands.flatMap((command) => (command.kind === "say" ? [command.text] : []));
    for (const text of texts) this.#wordedIn.set(text, view.language.locale);
    if (view.language.locale !== before.language.locale) {
      this.lastSaid.dropReplies();
      for (const line of this.lines.splice(0)) this.queueLine(line);
    }
    if (view.turn !== before.turn) {
      this.question = new Question(view, { view: before, source: input.source });
      this.question.followsDeed = [...texts, view.say].some((text) => text && reportsDeed(text));
    }
    if (input.kind === "effect" && this.#consented.delete(input.key)) {
      for (const text of texts) this.#retellings.set(text, MAX_RETELLINGS);
    }
    for (const command of commands) {
      if (command.kind === "start_effect" && command.consent) this.#consented.set(command.key, true);
      if (command.kind === "say") this.queueLine(command.text);
      else if (command.kind === "repeat") this.repeat(!(this.byKeypad && view.guidance));
      else if (command.kind === "forget") this.owesForgetting = true;
    }
  }

  /** The caller has cut these lines off. They must still hear what came of something that they consented to. */
  cutOff(lines: readonly string[], playedMs: number): void {
    for (const line of lines) {
      const left = this.#retellings.get(line) ?? 0;
      if (playedMs > 0 && left > 0) this.#retellings.set(line, left - 1);
      if (playedMs === 0 || left > 0) this.queueLine(line);
    }
  }

  keyed(): void {
    this.byKeypad ||= this.view.secret === undefined;
  }

  queueLine(text: string): void {
    if (this.lines.length < MAX_LINES && text.trim())
      this.lines.push(reworded(text, this.view.language, this.#flow));
  }

  /** The lines at the head of the queue that one voice can say. */
  takeLines(): { lines: string[]; locale: Locale } {
    const localeOf = (line = ""): Locale => this.#wordedIn.get(line) ?? this.view.language.locale;
    const locale = localeOf(this.lines[0]);
    const other = this.lines.findIndex((line) => localeOf(line) !== locale);
    return { lines: this.lines.splice(0, other < 0 ? this.lines.length : other), locale };
  }

  newCallerTurn(correlationId: string): void {
    this.correlationId = correlationId;
    this.inPassing = false;
    this.lastSaid.close();
    if (this.question.opened) this.question.answeredEarly = false;
  }

  /**
   * Says the last words again as they were. A state's own exact words are read from their start.
   * Without `withReplies`, the question is put afresh, as it may have changed since.
   */
  repeat(withReplies = true): void {
    const { texts, asked } = this.lastSaid.again(withReplies);
    for (const text of texts) if (!this.lines.includes(text)) this.queueLine(text);
    if (!asked) this.askAgain();
    this.owesAnswer = this.owesResult = false;
  }

  askAgain(): void {
    this.question.opened = false;
    this.question.walk = NO_WALK;
    this.question.reading?.backToStart();
  }

  leave(line: string, cause: string): void {
    if (this.leaving !== undefined) return;
    this.leaving = cause;
    this.queueLine(line);
  }
}
