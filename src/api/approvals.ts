import type { Json } from "./json.ts";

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
