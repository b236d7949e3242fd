import type { Clock } from "../../host/clock.ts";

export interface SimulatedCarrierOptions {
  /** Paces the audio and dates the webhooks, so give the server under test the same one. */
  clock?: Clock;
  /** How many times faster than the clock audio plays. Default 1. */
  speed?: number;
  /** Real time allowed for each wait. Default 30 s. */
  deadlineMs?: number;
}

/** Where the account's server is, and how webhooks reach it. */
export interface ConnectOptions {
  /** Must be loopback, with the path that the server is mounted at. Nothing else is ever connected to. */
  serverUrl: string;
  /** Act as a TLS proxy at this address: sign for it, and expect the stream under it. */
  publicUrl?: string;
  /**
   * Deliver webhooks twice: an incoming call's first one, and all that report on a transfer or a placed call.
   * Twilio's later requests for TwiML are not repeated, except the one to a `<Dial>`'s action.
   */
  repeatWebhook?: boolean;
  /**
   * Keep back the webhooks of a leg that the server makes ring. If it ends unanswered, they come last first.
   * If it is answered, the webhook that says so overtakes them, and the rest come as usual.
   */
  reverseWebhooks?: boolean;
}

export interface DialOptions extends ConnectOptions {
  from?: string;
  to?: string;
  /** Telnyx only: deliver `call.hangup` before `call.initiated`. `dial` then gives a completed call. */
  hangUpFirst?: boolean;
  /** The codec announced for the caller's audio. "PCMA" is really encoded so; other names are only announced. */
  inboundCodec?: string;
  /** Send each pair of inbound frames in the wrong order. */
  swapFrames?: boolean;
  /** Send no frames while the caller is silent. */
  omitSilence?: boolean;
  neverEchoMarks?: boolean;
  /** After `dropStream()`, every new stream fails to connect. Webhooks and REST requests still get through. */
  neverReconnect?: boolean;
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

export type LegStatus =
  "ringing" | "in-progress" | "completed" | "busy" | "no-answer" | "failed" | "canceled";

export type Answerer = "human" | "machine" | "unknown" | "fax";

/**
 * A phone that the server made ring: a placed call, or the other leg of a transfer.
 * Left alone, it ends as "no-answer" when the ring time that was asked for has passed on the clock.
 * Each method resolves once the server has replied to the webhooks that it causes.
 */
export interface RingingLeg {
  readonly id: string;
  readonly to: string;
  readonly from: string;
  readonly status: LegStatus;
  /**
   * A placed call resolves once its stream has started, so call `detect` before awaiting this if the stream
   * waits for the verdict. A transfer resolves, with the caller's own call, once the two are bridged.
   */
  answer(): Promise<SimulatedCall>;
  busy(): Promise<void>;
  fail(): Promise<void>;
  /** The person leaves after answering. */
  hangUp(): Promise<void>;
  /**
   * Delivers the answering-machine verdict now, and for a machine the end of its greeting if that was asked for.
   * Rejects if no detection was asked for, or before `answer` has been called.
   */
  detect(answerer: Answerer): Promise<void>;
}

export interface SimulatedCarrier {
  readonly name: "twilio" | "telnyx";
  /** Credentials, the REST address and Telnyx's `TELNYX_CONNECTION_ID`, under the server's names for them. */
  readonly settings: Record<string, string>;
  /** Everything the server did that the real carrier would refuse or ignore. */
  readonly violations: string[];
  readonly requests: CarrierRequest[];
  /** Resolves once the stream has started. Rejects with a `CallRefusedError` if the server turns the call away. */
  dial(options: DialOptions): Promise<SimulatedCall>;
  /** Resolves once the server has replied to the first webhook, for a call that may never get a stream. */
  ring(options: DialOptions): Promise<SimulatedCall>;
  /** Dials, but stops short of opening the stream. */
  offer(options: DialOptions): Promise<StreamOffer>;
  /** Posts only the first webhook of a new call, and gives the HTTP status. */
  postWebhook(options: DialOptions, forgery?: WebhookForgery): Promise<number>;
  /** Says where the server is, for the calls that it places. Call it before the first of them. */
  connectTo(options: ConnectOptions): void;
  /** Waits for the next leg that the server made ring, and gives each one once. It may have ended already. */
  ringing(): Promise<RingingLeg>;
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
  /** How many streams have started on this call. */
  readonly streams: number;
  readonly playing: boolean;
  readonly playedMs: number;
  readonly clears: number;
  readonly marks: SimulatedMark[];
  /** What the carrier has said to the end in a voice of its own, by `<Say>` or `speak`. */
  readonly announcements: { text: string; language: string }[];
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
