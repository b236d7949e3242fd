export interface ScriptedCall {
  name: string;
  /** Sent as JSON. A string is sent as it is, so it can be broken. */
  args?: unknown;
}

type Said =
  | { text: string }
  | { json: unknown }
  | { calls: readonly ScriptedCall[] }
  /** JSON that is cut off, as by a limit on tokens. */
  | { malformed: true };

export type ScriptedReply = (
  | (Said & { usage?: { input: number; output: number; cached?: number } })
  /** `retryAfter` is in seconds. */
  | { status: number; retryAfter?: number; message?: string }
) & {
  /** It is not sent until `release()`. */
  held?: boolean;
};

export interface ChatMessage {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  text: string;
  calls: { name: string; args: unknown }[];
}

export interface ChatRequest {
  /** Counts from 0. */
  index: number;
  /** The system messages. */
  instructions: string;
  /** All the others. */
  messages: ChatMessage[];
  /** The first user message as JSON, which is an agent's input. Undefined if it is not JSON. */
  input: unknown;
  /** The names of those on offer. */
  tools: string[];
  /** All that was sent. */
  body: Record<string, unknown>;
  /** The client left before it had the answer. */
  aborted: boolean;
}

export type ChatScript =
  readonly ScriptedReply[] | ((request: ChatRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModelOptions {
  /** For each wait. Defaults to 30 s. */
  deadlineMs?: number;
}
