import type { CallDetails } from "../core/input.ts";
import type { CallEvent } from "./call-event.ts";

export type { CallDetails };

/** A connected call, as a carrier gives it. All audio is 8 kHz μ-law. */
export interface Line {
  readonly details: CallDetails;
  /** Queues whole 20 ms frames. */
  play(audio: Uint8Array): void;
  /** Asks for `name` to be echoed once all that is queued has played. */
  mark(name: string): void;
  /** Drops what is queued. Carriers echo the pending marks all the same. */
  clear(): void;
  /** For a line with a screen. */
  show?(event: CallEvent): void;
  /** Closes this stream and leaves the phone call alone. */
  close(): void;
  /** Closes this stream and ends the phone call. Never rejects. */
  hangUp(): Promise<void>;
}

/**
 * - `caller_hung_up`: the carrier said so.
 * - `stream_lost`: the stream ended without a word, or had to be closed, so the phone call may still be up.
 */
export type LineEnd = "caller_hung_up" | "stream_lost";

export interface LineListener {
  /** Base64, as it came, so that it can be passed on without decoding. */
  audio(payload: string): void;
  key(key: string): void;
  text(text: string): void;
  mark(name: string): void;
  ended(cause: LineEnd): void;
}

/** Where carriers bring their calls. */
export interface Switchboard {
  readonly hasRoom: boolean;
  /** Gives nothing when the line is turned away, and has then closed it. */
  connect(line: Line): LineListener | undefined;
  /** For a hang-up that is reported outside the stream. */
  callerHungUp(carrier: string, callId: string): void;
}
