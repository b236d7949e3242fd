import type { CallEvent } from "../../carriers/browser/protocol.ts";
import type { MicrophoneStatus } from "../sound/microphone.ts";

/** The server's events, and those that only the page knows of. A call's last is `ended` or `not_placed`. */
export type PageEvent =
  | CallEvent
  | { type: "microphone"; status: MicrophoneStatus }
  | { type: "muted"; muted: boolean }
  | { type: "level"; level: number }
  | { type: "not_placed"; problem: string };

export type EventOf<T extends PageEvent["type"]> = Extract<PageEvent, { type: T }>;
