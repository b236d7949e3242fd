import type { Sound } from "../audio/sound.ts";
import type { AnsweredBy, CallDetails, TransferOutcome } from "../core/input.ts";
import { LOCALES, type Locale } from "../core/language.ts";
import type { AfterStream } from "../runtime/streams.ts";
import type { Finding, RemoteControl, Standing } from "../runtime/transfers.ts";
import type { CallEvent } from "./call-event.ts";

export type {
  AfterStream,
  AnsweredBy,
  CallDetails,
  Finding,
  Locale,
  RemoteControl,
  Standing,
  TransferOutcome,
};
export { LOCALES };

export interface TransferOrder {
  /** Its name in the run's journal. */
  key: string;
  /** A phone number or SIP address. */
  to: string;
  ringMs: number;
  /** Another node has rung it, so there is only the outcome to wait for. */
  rung: boolean;
}

/** What a caller gets for whom there is no room. The carrier does it all, so it takes no slot and no model. */
export interface Refusal {
  text: string;
  locale: Locale;
  /** A phone number or SIP address to ring first. The text is then for when nobody answers. */
  overflow?: string | undefined;
}

/** What the console has asked for, as it has no number to dial. */
export interface Wish {
  flow?: string | undefined;
  /** A fork that waits for a call. */
  forkId?: string | undefined;
  record?: boolean | undefined;
}

/** A connected call, as a carrier gives it. All audio is 8 kHz μ-law. */
export interface Line {
  readonly details: CallDetails;
  /** The `id` of the `Dial` that placed this call. An incoming call has none. */
  readonly dialId?: string;
  /** Counts the call's streams from 0. */
  readonly serial?: number;
  /** If this stream is closed, the carrier will ask for another. */
  readonly mayReturn?: boolean;
  /** Only a call from the console has one. */
  readonly wish?: Wish;
  /** Queues whole 20 ms frames. */
  play(audio: Sound): void;
  /** Asks for `name` to be echoed once all that is queued has played. */
  mark(name: string): void;
  /** Drops what is queued. Carriers echo the pending marks all the same. */
  clear(): void;
  /** For a line with a screen. */
  show?(event: CallEvent): void;
  /**
   * Rings someone, and joins the caller to whoever answers. It always settles, and never rejects. A hang-up
   * meanwhile is `caller_gone`. After a failure the other leg is over, and this same line plays and hears
   * again, unless the listener has been told that its stream did not come back.
   */
  transfer(order: TransferOrder): Promise<TransferOutcome>;
  /** The journal has the outcome of the transfer that is under way. */
  transferEnded?(outcome: TransferOutcome): void;
  /** Closes this stream and leaves the phone call alone, and any transfer to other nodes. Never rejects. */
  close(): Promise<void> | void;
  /** Closes this stream and ends the phone call. Never rejects. */
  hangUp(): Promise<void>;
  /** Closes this stream and leaves the caller to the carrier. Never rejects. */
  turnAway?(refusal: Refusal): Promise<void>;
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
  /** The carrier has refused a frame, so its marks no longer prove that the queued audio played. */
  audioLost(): void;
  /** `mayReturn`: the stream dropped by itself, and the carrier will try to bring a new one. */
  ended(cause: LineEnd, mayReturn?: boolean): void;
}

export interface Dial {
  /** Ours, and known before the carrier has named the call. */
  id: string;
  to: string;
  from: string;
  ringMs: number;
  detectVoicemail: boolean;
}

/** Places calls. An answered one comes to `Switchboard.connect`, and any other to `unanswered`. */
export interface Dialler {
  /** `queuedMs`: how long the carrier expects to hold the call before it rings. Rejects with the carrier's reason. */
  dial(dial: Dial): Promise<{ callId: string; queuedMs?: number }>;
  /** Ends a call that may still be ringing. */
  cancel(callId: string): Promise<void>;
}

export type Unanswered = "busy" | "no_answer" | "failed";

/** Where carriers bring their calls. */
export interface Switchboard {
  readonly hasRoom: boolean;
  /** The server is stopping, so a new call should go to another. */
  readonly draining: boolean;
  /** Whether a flow answers this dialled number. */
  serves(to: string): boolean;
  /** Notes that a caller has found no room, and says what they get. It may be asked twice about one call. */
  turnAway(call: CallDetails): Refusal;
  /** The carrier says that a stream has ended, of a call that this node need not have had. Never rejects. */
  streamEnded(carrier: string, callId: string, serial: number): Promise<AfterStream>;
  /** Gives nothing when the line is turned away, and has then closed it. */
  connect(line: Line): LineListener | undefined;
  /** For a hang-up that is reported outside the stream, to any node. Rejects if it is not journalled. */
  callerHungUp(carrier: string, callId: string): Promise<void>;
  /** Journals a transfer's outcome, if it is the first. Gives nothing for a transfer that no run knows. */
  transferEnded(
    carrier: string,
    callId: string,
    key: string,
    outcome: TransferOutcome | undefined,
  ): Promise<Standing | undefined>;
  /** A placed call has ended. It means nothing once that call has its run. Rejects if it is not stored. */
  unanswered(dialId: string, cause: Unanswered, callId: string): Promise<void>;
  /** May come before the line does, or long after. Rejects if it is not stored. */
  answeredBy(dialId: string, verdict: AnsweredBy): Promise<void>;
}
