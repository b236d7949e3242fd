import type { Json } from "./json.ts";
import type { RunStatus } from "./runs.ts";

export type Decision = "approved" | "denied";

/** What a run waits for an operator to decide. */
export interface ApprovalRequest {
  runId: string;
  flow: string;
  forkedFrom: string | null;
  /** `off` in a fork whose effects only repeat what was recorded. */
  effects: "on" | "off";
  state: string;
  title: string;
  details: Record<string, Json>;
  decisions: Decision[];
  permission: string;
  /** Of all that is shown. A decision must quote it. */
  digest: string;
  since: string;
  deadline: string | null;
  /** The caller is still on the line. */
  onHold: boolean;
}

export interface ApprovalPage {
  /** Oldest first. */
  approvals: ApprovalRequest[];
  next: string | null;
}

/** Where a run stands after a decision was put to it. */
export interface AfterDecision {
  state: string;
  status: RunStatus;
  /** What it now waits for, if the operator may see that. */
  request: ApprovalRequest | null;
}

export interface DecisionAnswer extends AfterDecision {
  runId: string;
  decision: Decision;
  operator: string;
  note: string;
  digest: string;
  /** The operator had made this decision already, and nothing has changed. */
  repeated: boolean;
}

export interface DecisionRefusal extends AfterDecision {
  error: string;
  /** Such as `stale` or `guard_refused`. */
  reason: string;
}
