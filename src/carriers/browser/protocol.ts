import type { CallEvent } from "../../call/call-event.ts";

export type { CallEvent };

/** `GET /api/flow`. */
export interface FlowInfo {
  name: string;
  title: string;
  demo: Record<string, string>;
  /** The model that new calls start with: "openai" or "local". */
  voice: string;
}

/** `POST /api/browser-calls`. The path opens one WebSocket, within a minute. */
export interface BrowserTicket {
  streamPath: string;
}

/** Audio is base64 of 8 kHz μ-law. `start` comes first. */
export type PageFrame =
  | { event: "start" }
  | { event: "media"; media: { payload: string } }
  | { event: "mark"; mark: { name: string } }
  | { event: "dtmf"; dtmf: { digit: string } }
  /** A typed turn, of up to 1,000 characters. */
  | { event: "text"; text: string }
  | { event: "stop" };

export type ServerFrame =
  | { event: "media"; media: { payload: string } }
  /** To be echoed once the audio before it has played or been cleared. */
  | { event: "mark"; mark: { name: string } }
  | { event: "clear" }
  | { event: "show"; show: CallEvent };
