import type { View } from "../core/view.ts";
import { Recent } from "../host/recent.ts";
import { type CallEvent, HIDDEN } from "./call-event.ts";
import type { Conversation } from "./conversation.ts";
import type { Hearing } from "./hearing.ts";
import type { KeyBuffer } from "./key-buffer.ts";
import type { Patience } from "./patience.ts";
import type { VoiceListener } from "./voice-model.ts";

const MAX_EARLY_INPUTS = 1_000;
const TURNS_AWAITING_TRANSCRIPT = 16;

export interface CallerInputParts {
  hearing: Hearing;
  keys: KeyBuffer;
  patience: Patience;
  emit(event: CallEvent): void;
  wake(): void;
}

/** All that comes from the caller, through the line or the model, on its way to the conversation. */
export class CallerInput implements VoiceListener {
  readonly #parts: CallerInputParts;
  /** What the line sent while the run was being stored. */
  readonly #early: (() => void)[] = [];
  /** Whether each spoken turn could hold a secret. Its transcript may come after the state has moved on. */
  readonly #secretTurns = new Recent<string, boolean>(TURNS_AWAITING_TRANSCRIPT);
  #conversation: Conversation | undefined;
  #closed = false;

  constructor(parts: CallerInputParts) {
    this.#parts = parts;
  }

  open(conversation: Conversation): void {
    this.#conversation = conversation;
    for (const input of this.#early.splice(0)) input();
  }

  close(): void {
    this.#closed = true;
    this.#parts.hearing.speechEnded();
    this.#parts.keys.close();
  }

  audio(payload: string): void {
    this.#take((_, view) => view.secret === "keyed" || this.#parts.hearing.audio(payload));
  }

  key(key: string): void {
    this.#take((conversation) => this.#parts.keys.press(key) && this.#began(conversation));
  }

  text(text: string): void {
    this.#take((conversation, view) => {
      this.#parts.emit({
        type: "transcript",
        from: "caller",
        via: "text",
        text: view.secret ? HIDDEN : text,
      });
      this.#began(conversation);
      if (view.secret === "keyed") conversation.askAgain();
      else conversation.callerFinished(text);
    });
  }

  speechStarted(turnId: string): void {
    this.#take((conversation, view) => {
      this.#secretTurns.set(turnId, view.secret !== undefined);
      this.#parts.hearing.speechStarted();
      this.#began(conversation);
    });
  }

  speechEnded(): void {
    const { hearing, wake } = this.#parts;
    if (!hearing.callerSpeaking) return;
    hearing.speechEnded();
    this.#conversation?.callerFinished();
    wake();
  }

  transcript(turnId: string, words: string): void {
    const text = this.#secretTurns.get(turnId) === false ? words : HIDDEN;
    if (words.trim()) this.#parts.emit({ type: "transcript", from: "caller", via: "speech", text });
  }

  /** The model is gone, and with it whatever the caller was saying. */
  failed(): void {
    this.#parts.hearing.speechEnded();
    this.#conversation?.askAgain();
    this.#parts.wake();
  }

  #take(input: (conversation: Conversation, view: View) => void): void {
    const conversation = this.#conversation;
    if (this.#closed) return;
    if (!conversation) {
      if (this.#early.length < MAX_EARLY_INPUTS) this.#early.push(() => this.#take(input));
    } else if (conversation.listens) {
      input(conversation, conversation.view);
    }
  }

  #began(conversation: Conversation): void {
    this.#parts.patience.callerSpoke();
    conversation.callerBegan();
    this.#parts.wake();
  }
}
