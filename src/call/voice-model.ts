import type { Sound } from "../audio/sound.ts";
import type { Locale } from "../core/language.ts";
import type { Log } from "../host/log.ts";
import type { Briefing } from "../membrane/briefing.ts";
import type { ToolCall, ToolResult } from "../membrane/membrane.ts";
import type { Meter } from "./cost/usage.ts";

export type { Briefing, ToolCall, ToolResult };

/**
 * A model's failure, with what is worth trying. Any other error counts as `reconnect`.
 * - `retry`: the session is sound, and the reply can be asked for again after `retryInMs`.
 * - `reconnect`: a new session may work.
 * - `give_up`: this model is of no more use to this call.
 */
export class VoiceError extends Error {
  override name = "VoiceError";
  readonly remedy: "retry" | "reconnect" | "give_up";
  readonly retryInMs: number;

  constructor(message: string, remedy: VoiceError["remedy"], retryInMs = 0) {
    super(message);
    this.remedy = remedy;
    this.retryInMs = retryInMs;
  }
}

/** The model failed without hearing something that the caller said. */
export class UnheardError extends VoiceError {}

export interface VoiceListener {
  /** `agoMs`: how much of the caller's audio the model has been given since the speech began. */
  speechStarted(turnId: string, agoMs: number): void;
  speechEnded(): void;
  /** May come after the reply to that turn, or never. Words that are not `sure` prove nothing. */
  transcript(turnId: string, text: string, sure: boolean): void;
  /** The session will soon be ended by its provider. */
  expiring(): void;
  failed(error: Error): void;
  /** For a model that is paid for. */
  meter?: Meter | undefined;
  /** The call ends at a cost, so it needs that of each reply before it asks for the next. */
  costLimited?: boolean;
  /** The call's own, whose lines have its ids. */
  log?: Log;
}

export interface ReplyListener {
  /** One reply can have several items. */
  audio(itemId: string, audio: Sound): void;
  itemDone(itemId: string, transcript: string): void;
}

/** Something for the model to know. None of them starts a reply. */
export type Message =
  | { from: "caller"; text: string }
  /** Spoken word for word in the model's name. */
  | { from: "agent"; text: string }
  | { from: "keypad"; text: string }
  | { from: "system"; text: string }
  | { from: "tool"; callId: string; output: ToolResult };

export type Words = Exclude<Message, { from: "tool" }>;

/** A model's side of one call. It gives the call no reply unasked, and has at most one reply under way. */
export interface VoiceSession {
  /** How long a pause now ends a turn. Left out, it is under a second. */
  readonly pauseMs?: number;
  /** Swaps the instructions and tools. Every reply that is asked for once this resolves is made under them. */
  brief(briefing: Briefing): Promise<void>;
  /** The caller's audio: base64 of 8 kHz μ-law. */
  hear(payload: string): void;
  tell(message: Message): void;
  /** What was said before this session opened. None of it awaits an answer. */
  recall(history: readonly Words[]): void;
  /** Drops the conversation so far. */
  forget(): void;
  /** The caller's turn needs no answer, and must not be acted on. */
  disregard(turnId: string): void;
  /** Resolves when the reply has been generated or `signal` has stopped it, with the calls that it completed. */
  reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]>;
  /** Says that only so much of an item was heard. */
  truncate(itemId: string, playedMs: number): void;
  close(): void;
}

export interface VoiceModel {
  readonly name: string;
  /** The languages that it can hear. Left out, it hears all. */
  readonly locales?: readonly Locale[];
  open(briefing: Briefing, listener: VoiceListener): Promise<VoiceSession>;
  /** A phone is being answered, so `open` is likely to follow. */
  expectCall?(callId: string): void;
  /** Drops what was made ready for calls that have not come. */
  close?(): void;
}

export interface Manner {
  /** The language of the text. Defaults to English. */
  locale?: Locale;
  /** Any voice now is better than the right one later. */
  urgent?: boolean;
  /** That of the call for which it is said. */
  log?: Log | undefined;
}

export interface Speaker {
  /** `text`, word for word, as 8 kHz μ-law. */
  speak(text: string, signal: AbortSignal, manner?: Manner): AsyncIterable<Uint8Array>;
}
