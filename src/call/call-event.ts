export type CallActivity = "connecting" | "listening" | "hearing" | "thinking" | "speaking";

/** What can be watched of a call, on the page or in `ringfence call`. A secret is never part of it. */
export type CallEvent =
  | { type: "started"; runId: string }
  | { type: "voice"; name: string; problem?: string }
  | { type: "activity"; activity: CallActivity }
  | { type: "state"; state: string; actions: string[]; tools: string[]; secret: boolean }
  | { type: "transcript"; from: "caller" | "agent"; via: "speech" | "text" | "keypad"; text: string }
  | {
      type: "tool";
      source: "model" | "keypad";
      tool: string;
      args: Record<string, unknown>;
      accepted: boolean;
      reason?: string;
      hint?: string;
    }
  | { type: "ended"; cause: string };

export const HIDDEN = "(secret)";
