import type { Cost } from "./cost.ts";

/** An innermost state. */
export interface StateInsight {
  state: string;
  /** How many runs were in it. */
  runs: number;
  /** How many callers left while in it, with the flow not at its end. */
  dropped: number;
  /** Over the stays that have ended. Null if none has. */
  time: { stays: number; medianMs: number; p90Ms: number; totalMs: number } | null;
  cost: Cost;
}

/** A request that was refused, or an effect that failed. */
export interface FailureInsight {
  state: string;
  /** The action, look-up or effect. */
  event: string;
  /** The refusal's reason, or `failed` or `unknown` for an effect. `flow_error` if the flow threw on its result. */
  reason: string;
  count: number;
  /** How often that event came in that state, whatever became of it. */
  tries: number;
  /** The ids of the transitions that it stands for in the served version. */
  transitions: string[];
}

export interface Insight {
  flow: string;
  /** Forks are left out. */
  runs: number;
  /** More runs match, and only the newest were counted. */
  capped: boolean;
  /** Each run is in one of these. `unanswered`: a placed call that no person took. */
  outcomes: {
    finished: number;
    transferred: number;
    dropped: number;
    unanswered: number;
    parked: number;
    open: number;
  };
  cost: Cost;
  /** Those that some run was in, the most visited first. */
  states: StateInsight[];
  /** The most frequent first, and at most 100. */
  failures: FailureInsight[];
}
