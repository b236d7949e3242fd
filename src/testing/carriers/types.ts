import type { Clock } from "../../host/clock.ts";

export interface SimulatedCarrierOptions {
  /** Paces the audio and dates the webhooks, so give the server under test the same one. */
  clock?: Clock;
  /** How many times faster than the clock audio plays. Default 1. */
  speed?: number;
  /** Real time allowed for each wait. Default 30 s. */
  deadlineMs?: number;
}

export interface DialOptions {
  /** Must be loopback. Nothing else is ever connected to. */
  serverUrl: string;
  /** Act as a TLS proxy at this address: sign for it, and expect the stream under it. */
  publicUrl?: string;
  from?: string;
  to?: string;
  /** Deliver the first webhook twice at once. */
  repeatWebhook?: boolean;
  /** Telnyx only: deliver `call.hangup` before `call.initiated`. `dial` then gives a completed call. */
  hangUpFirst?: boolean;
  /** The codec announced for the caller's audio. "PCMA" is really encoded so; other names are only announced. */
  inboundCodec?: string;
  /** Send each pair of inbound frames in the wrong order. */
  swapFrames?: boolean;
  /** Send no frames while the caller is silent. */
  omitSilence?: boolean;
  neverEchoMarks?: boolean;
}

/** "stale" is for Telnyx only: Twilio signs no timestamp. */
export type WebhookForgery = "unsigned" | "altered" | "stale";

export interface StreamForgery {
  token?: string;
  callId?: string;
  signature?: "missing" | "wrong";
  url?: string;
  parameters?: Record<string, string>;
}

export interface StreamProbe {
  /** 101 if the upgrade was accepted, and `connected` and `start` sent. */
  readonly status: number;
  /** What the server sent. */
  readonly frames: string[];
  readonly closed: Promise<{ code: number }>;
}

/** A stream that the server asked for, not yet opened. */
export interface StreamOffer {
  readonly callId: string;
  readonly url: string;
  readonly parameters: Record<string, string>;
  /** Telnyx's `stream_auth_token`, or else the parameter named "token". */
  readonly token: string | undefined;
  /** Opens a separate socket that leaves the call as it is. With no forgery, it is an exact replay. */
  probe(forgery?: StreamForgery): Promise<StreamProbe>;
  /** Opens the real stream. */
  connect(): Promise<SimulatedCall>;
}

export interface CarrierRequest {
  method: string;
  path: string;
  body: Record<string, unknown>;
  /** The status that the carrier answered with. */
  status: number;
}

export interface SimulatedCarrier {
  readonly name: "twilio" | "telnyx";
  /** Credentials and the REST address, under the server's names for them. */
  readonly settings: Record<string, string>;
  /** Everything the server did that the real carrier would refuse or ignore. */
  readonly violations: string[];
  readonly requests: CarrierRequest[];
  /** Resolves once the stream has started. Rejects with a `CallRefusedError` if the server turns the call away. */
  dial(options: DialOptions): Promise<SimulatedCall>;
  /** Dials, but stops short of opening the stream. */
  offer(options: DialOptions): Promise<StreamOffer>;
  /** Posts only the first webhook of a new call, and gives the HTTP status. */
  postWebhook(options: DialOptions, forgery?: WebhookForgery): Promise<number>;
  until(predicate: () => boolean, what: string): Promise<void>;
  close(): Promise<void>;
}

export interface SimulatedMark {
  name: string;
  state: "pending" | "played" | "cleared";
}

/** All audio is μ-law at 8 kHz. Recordings keep the last ten minutes. */
export interface SimulatedCall {
  readonly id: string;
  readonly status: "in-progress" | "completed";
  readonly endedBy?: "caller" | "server" | undefined;
  /** The deadline starts when this is read. */
  readonly ended: Promise<void>;
  /** The closing of the latest stream. The deadline starts when this is read. */
  readonly streamClosed: Promise<{ code: number }>;
  readonly playing: boolean;
  readonly playedMs: number;
  readonly clears: number;
  readonly marks: SimulatedMark[];
  /** Resolves when the audio has been sent, or the call has ended. */
  speak(mulaw: Uint8Array): Promise<void>;
  press(keys: string): Promise<void>;
  hangUp(): Promise<void>;
  /** Only what really played, without the gaps. */
  heard(): Uint8Array;
  /** Both sides, of one length and aligned in time. */
  recording(): { caller: Uint8Array; agent: Uint8Array };
  /** Kills the socket with no `stop`. */
  dropStream(): void;
  sendRaw(data: string | Uint8Array): void;
  until(predicate: () => boolean, what: string): Promise<void>;
}

/**
 * The server turned a call away. The message says how.
 *
 * @example await expect(carrier.dial({ serverUrl })).rejects.toThrow(CallRefusedError);
 */
export class CallRefusedError extends Error {
  override name = "CallRefusedError";
}
