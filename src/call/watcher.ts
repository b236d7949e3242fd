import type { Exchange } from "../membrane/membrane.ts";
import type { Run } from "../runtime/run.ts";
import type { Delay } from "./turn-delay.ts";

/** Work for one turn of the caller, which began at `since` and has just ended. */
export interface TurnWork {
  correlationId: string;
  since: number;
}

/** Is told of this process's part in a call, for metrics and traces. It must neither throw nor wait. */
export interface CallWatcher {
  turnEnded(turn: TurnWork): void;
  answered(turn: TurnWork, delay: Delay): void;
  replied(work: TurnWork, model: string, outcome: "completed" | "interrupted" | "failed"): void;
  toolCalled(work: TurnWork, exchange: Exchange): void;
  /** `givenUp`: the call goes on with the next model, if there is one. */
  voiceFailed(model: string, givenUp: boolean): void;
  ended(cause: string): void;
}

export interface WatchedCall {
  run: Run;
  carrier: string;
  callId: string;
  since: number;
  /** It began at another node, or in an earlier process. */
  resumed: boolean;
}
