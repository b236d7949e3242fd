import type { Briefing } from "../membrane/briefing.ts";
import type { ToolCall, ToolResult } from "../membrane/membrane.ts";

export type { Briefing, ToolCall, ToolResult };

export interface VoiceListener {
  speechStarted(turnId: string): void;
  speechEnded(): void;
  /** May come after the reply to that turn. */
  transcript(turnId: string, text: string): void;
  failed(error: Error): void;
}

export interface ReplyListener {
  /** 8 kHz μ-law. One reply can have several items. */
  audio(itemId: string, audio: Uint8Array): void;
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

/** A model's side of one call. It never speaks unasked, and has at most one reply under way. */
export interface VoiceSession {
  /** Swaps the instructions and tools. Resolves once the model has confirmed it. */
  brief(briefing: Briefing): Promise<void>;
  /** The caller's audio: base64 of 8 kHz μ-law. */
  hear(payload: string): void;
  tell(message: Message): void;
  /** Resolves when the reply has been generated or `signal` has stopped it, with the calls that it completed. */
  reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]>;
  /** Says that only so much of an item was heard. */
  truncate(itemId: string, playedMs: number): void;
  close(): void;
}

export interface VoiceModel {
  readonly name: string;
  open(briefing: Briefing, listener: VoiceListener): Promise<VoiceSession>;
}

export interface Speaker {
  /** `text`, word for word, as 8 kHz μ-law. */
  speak(text: string, signal: AbortSignal): AsyncIterable<Uint8Array>;
}
