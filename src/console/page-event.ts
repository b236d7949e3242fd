import type { CallEvent, FlowInfo } from "../carriers/browser/protocol.ts";
import type { MicrophoneStatus } from "./sound/microphone.ts";

/** The server's events, and those that only the page knows of. A call's last is `ended` or `not_placed`. */
export type PageEvent =
  | CallEvent
  | { type: "flow"; flow: FlowInfo }
  | { type: "dialling" }
  | { type: "microphone"; status: MicrophoneStatus }
  | { type: "level"; level: number }
  | { type: "not_placed"; problem: string; signedOut: boolean };

/** A part of the page. Each is told of every event. */
export type Panel = (event: PageEvent) => void;
