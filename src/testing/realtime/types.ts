import type { Clock } from "../../host/clock.ts";

export type AudioFormat =
  { type: "audio/pcm"; rate?: 24000 } | { type: "audio/pcmu" } | { type: "audio/pcma" };

export interface EmulatedTool {
  type: "function";
  name: string;
  description?: string;
  parameters?: Record<string, unknown>;
}

export interface TurnDetection {
  type: "server_vad" | "semantic_vad";
  create_response: boolean;
  interrupt_response: boolean;
  threshold?: number;
  prefix_padding_ms?: number;
  silence_duration_ms?: number;
  [field: string]: unknown;
}

/** The session's settings, under the service's own names. */
export interface SessionConfig {
  model: string;
  instructions: string;
  tools: EmulatedTool[];
  output_modalities: ("audio" | "text")[];
  audio: {
    input: {
      format: AudioFormat;
      turn_detection: TurnDetection | null;
      transcription?: { model?: string; [field: string]: unknown } | null;
    };
    output: { format: AudioFormat; voice: string | { id: string }; speed: number };
  };
  [field: string]: unknown;
}

export interface RealtimeEvent {
  type: string;
  [field: string]: unknown;
}

export type EmulatedItem = { id: string; status: "in_progress" | "completed" | "incomplete" } & (
  | { kind: "caller" | "assistant" | "system"; text: string }
  | { kind: "tool_call"; name: string; callId: string; arguments: string }
  /** `json` is undefined when the output is not JSON. */
  | { kind: "tool_output"; name: string; callId: string; output: string; json: unknown }
);

export interface Turn {
  instructions: string;
  tools: EmulatedTool[];
  items: EmulatedItem[];
  last: EmulatedItem | undefined;
}

export type Output =
  | { say: string; ms?: number }
  /** A string in `args` is sent as it is, so it can be broken JSON. */
  | { call: string; args: unknown }
  /** Fails the response with this error code, and this message if one is given. */
  | { fail: string; message?: string }
  /** Keeps the response active until the promise settles. With `midItem`, the item before stays unfinished too. */
  | { hold: Promise<unknown>; midItem?: boolean };

export type Script = (turn: Turn) => Output[] | Promise<Output[]>;

/** The sound of a text, as samples from -1 to 1 at the given rate. */
export type Voice = (text: string, rate: number) => Float32Array;

/** The words of a spoken turn, from its audio in the session's input format. */
export type Transcriber = (audio: Uint8Array) => string;

export interface RealtimeEmulatorOptions {
  /** Plays the model. By default every response is empty. */
  respond?: Script;
  /** Speaks for the speech API, and for a `say` with no `ms`. By default every text is a tone. */
  voice?: Voice;
  /** Hears a turn for which `willHear` queued nothing, so that calls made at once need not find their sessions. */
  transcribe?: Transcriber;
  /** Sessions expire after 60 minutes of this clock. */
  clock?: Clock;
  /** Real time allowed for each wait. Default 30 s. */
  deadlineMs?: number;
}

/** Faults of the service, which can be switched at any time. They add no violations. */
export interface RealtimeFaults {
  rejectUpdates?: boolean;
  /** Accept sockets, but neither send nor act on anything. */
  silent?: boolean;
  /** Answer the WebSocket upgrade with this HTTP status. */
  refuseConnections?: number | undefined;
  /** Answer speech requests with this HTTP status, cut the audio off half way, or never answer. */
  speech?: number | "cut" | "hang" | undefined;
}

export interface EmulatedResponse {
  id: string;
  startedBy: "client" | "vad";
  instructions: string;
  tools: string[];
  status: "in_progress" | "completed" | "cancelled" | "failed";
}

export interface Truncation {
  itemId: string;
  audioEndMs: number;
}

export interface SpeechRequest {
  model: string;
  voice: string | { id: string };
  input: string;
  instructions?: string;
  response_format?: string;
  stream_format?: string;
  speed?: number;
}

export interface EmulatedSession {
  readonly config: SessionConfig;
  /** Client events in order. A run of audio appends is one entry, with a `count`. */
  readonly received: RealtimeEvent[];
  readonly responses: EmulatedResponse[];
  readonly items: EmulatedItem[];
  readonly truncations: Truncation[];
  /** The deadline starts when this is read. */
  readonly closed: Promise<{ code: number }>;
  /** Queues the words of a spoken turn. A turn with none queued goes to `transcribe`, or has an empty transcript. */
  willHear(text: string): void;
  /** The latest input, in the session's format: ten minutes of G.711. */
  inputAudio(): Uint8Array;
  /** Sends more audio for the last item of the latest cancelled response that spoke. */
  sendLateAudio(ms?: number): void;
  /** Sends any server event that fits the schema. */
  send(event: RealtimeEvent): void;
  /** Kills the socket with no closing handshake. */
  drop(): void;
  until(predicate: () => boolean, what: string): Promise<void>;
}
