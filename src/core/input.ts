import type { Shown } from "./approval.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Snapshot } from "./snapshot.ts";

/** `call` is Ringfence itself, acting for a caller who is stuck. `server` is Ringfence looking after a run. */
export type Source = "model" | "keypad" | "call" | "carrier" | "timer" | "effect" | "operator" | "server";

export interface CallDetails {
  carrier: string;
  callId: string;
  from: string;
  to: string;
}

/** What a flow's `context` function is given. */
export interface Opening<TInput = JsonObject> {
  /** `from` is the caller's number and `to` the dialled one. Either may be withheld, and `from` forged. */
  call: { from: string; to: string; direction: "inbound" | "outbound" };
  /** The flow's `inputs`, for a call that was placed or a run with no call. Empty for one that came in. */
  input: TInput;
}

export const NO_OPENING: Opening = { call: { from: "", to: "", direction: "inbound" }, input: {} };

/** The caller's answer to a required text, as the call saw it. A model cannot supply it. */
export type Evidence = {
  beganAt: number;
  /** `other`: the agent said something else between the question and this answer. */
  inReplyTo: "question" | "other";
} & (
  | { via: "keypad"; key: string }
  /** All that the caller has said since the question. Null when no sure transcript came in time. */
  | { via: "speech" | "text"; transcript: string | null }
);

/** A sentence that the carrier's mark has shown to be played to its end. */
export interface Played {
  text: string;
  startedAt: number;
  endedAt: number;
}

export const TRANSFER_OUTCOMES = ["answered", "busy", "no_answer", "failed", "caller_gone"] as const;

export type TransferOutcome = (typeof TRANSFER_OUTCOMES)[number];

/** `voicemail` is reported once its greeting is over, when a message can be left. */
export type AnsweredBy = "person" | "voicemail" | "unknown";

export interface Failure {
  status: "failed";
  error: string;
  cause?: "declined" | "secret_lost";
}

export type Ending = { status: "done"; output: Json } | Failure;

export type EffectOutcome =
  | Ending
  /** It may have happened, and no more attempts will be made to find out. */
  | { status: "unknown"; why?: string };

export const DECISIONS = ["approved", "denied"] as const;

export type Decision = (typeof DECISIONS)[number];

/** For an auditor: what lies behind a decision's digest, and what its operator could do. */
export interface Witnessed {
  shown?: Shown;
  permissions?: readonly string[];
}

export const RANG_BACK = "call.rang_back";

/** The run of the same caller's last call, which did not reach its end. */
export interface EarlierRun {
  identity: string;
  runId: string;
  state: string;
  context: JsonObject;
  /** That call, or another of theirs, is still up. */
  live?: boolean;
}

/** What a caller or an operator asks for, which may be refused. `turn` is that of the view under which it was asked. */
export type Request =
  | { kind: "action"; action: string; params: Json; turn: number; evidence?: Evidence }
  | { kind: "lookup"; tool: string; params: Json }
  | ({ kind: "decision"; decision: Decision; digest: string; operator: string; note: string } & Witnessed)
  | { kind: "unpark"; operator: string; settled?: { key: string; outcome: EffectOutcome } }
  /** `before` lets a journal be replayed from here without the older version's code. */
  | { kind: "upgrade"; from: number; to: number; before: Snapshot };

/** The run that has invoked a child flow, and the key of that effect. */
export interface Parent {
  runId: string;
  key: string;
}

/** What has happened, which can only be recorded. */
export type Fact =
  | { kind: "start"; opening?: Opening; serial?: number; parent?: Parent }
  /** `serial` counts a call's streams from 0. */
  | { kind: "attach"; serial: number }
  | { kind: "lost"; graceMs: number }
  /** The entries before it are copies of run `from`'s. With `recorded`, effects are off. */
  | { kind: "fork"; from: string; shiftMs: number; graceMs: number; recorded?: Snapshot["recorded"] }
  | { kind: "heard"; turn: number; digest: string; played: Played[] }
  | { kind: "transfer"; key: string; outcome: TransferOutcome }
  | { kind: "answered_by"; verdict: AnsweredBy }
  | { kind: "spoken"; turn: number }
  | { kind: "effect"; key: string; outcome: EffectOutcome; attempt?: number }
  /** `attempt` is the one that is to come. `doubtful`: the one before may have happened. */
  | { kind: "retry"; key: string; attempt: number; dueAt: number; doubtful: boolean }
  | { kind: "timer"; key: string }
  /** For a run with no call: its parent has left the state, or an operator has ended it. */
  | { kind: "stop" }
  | { kind: "hangup"; cause: string };

export interface Envelope {
  /** Unique in its run: an input that is sent twice applies once. */
  id: string;
  /** Milliseconds since the Unix epoch. The only way that time reaches a machine. */
  at: number;
  source: Source;
  /** Why it was sent, in words. */
  reason: string;
  /** Shared by everything that one turn of the caller set off, effects and timers included. */
  correlationId: string;
  /** The attachment of the call that it came from. It is refused once there is a later one. */
  epoch?: number;
  /** Added to the input that verifies a caller who has rung back. */
  earlier?: EarlierRun;
}

export type Input = Envelope & (Request | Fact);

export type InputOf<TKind extends Input["kind"]> = Envelope & Extract<Request | Fact, { kind: TKind }>;

export type RefusalReason =
  | "unknown_action"
  | "unknown_tool"
  | "not_allowed_here"
  | "stale"
  | "invalid_params"
  | "guard_refused"
  /** The state's required text has not played to its end. */
  | "not_heard"
  | "needs_consent"
  /** A fact that nothing was waiting for any more. */
  | "late"
  /** It came from a stream or a node that has since lost the call. */
  | "superseded"
  /** The flow's own code threw, or the step would have broken one of its invariants. */
  | "flow_error"
  | "outcome_unknown";

export type Verdict = { accepted: true } | { accepted: false; reason: RefusalReason; hint: string };

/** The other refusals' hints name actions and states, and are for a model. */
export function hintIsForCaller(reason: RefusalReason | "unavailable" | undefined): boolean {
  return ["invalid_params", "guard_refused", "flow_error", "unavailable"].includes(reason ?? "");
}
