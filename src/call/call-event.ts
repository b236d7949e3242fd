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
  /** Only a screen is told of these three. `taken`: the ids of the step's transitions. */
  | { type: "step"; seq: number; state: string; entered: string[]; taken: string[] }
  /** Exactly what the model has been given, each time that it changes. */
  | { type: "briefing"; state: string; instructions: string; tools: ShownTool[] }
  /** From the end of the caller's turn to the first sound of the answer. `pauseMs`: the pause that ended the turn, which `ms` leaves out. */
  | { type: "delay"; ms: number; via: "speech" | "text" | "keypad"; pauseMs?: number }
  | { type: "ended"; cause: string };

export interface ShownTool {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export const HIDDEN = "(secret)";
