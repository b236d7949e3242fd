// The types of the API's JSON bodies. Their comments become the document's descriptions.
import type { Report } from "../../src/check/check.ts";
import type { JournalEntry } from "../../src/core/entry.ts";
import type { Envelope, Fact, Request } from "../../src/core/input.ts";
import type { JsonObject } from "../../src/core/json.ts";
import type { ListedVersion } from "../../src/store/definition-source.ts";
import type { Erasure } from "../../src/store/erasure.ts";
import type { Operator, OperatorChange } from "../../src/store/operator-store.ts";
import type { ListedRun } from "../../src/store/run-source.ts";

export type {
  ApprovalPage,
  ApprovalRequest,
  DecisionAnswer,
  DecisionRefusal,
} from "../../src/api/approvals.ts";
export type { Catalog } from "../../src/api/catalog.ts";
export type { Chart } from "../../src/api/chart.ts";
export type { Insight } from "../../src/api/insight.ts";
export type { Me } from "../../src/api/people.ts";
export type { RecordingAnswer } from "../../src/api/recording.ts";
export type { RunPage, RunStanding } from "../../src/api/runs.ts";
export type { SavedTest } from "../../src/api/saved-test.ts";
export type { SurveyDocument, SurveyPreview } from "../../src/api/survey.ts";
export type { Timeline } from "../../src/api/timeline.ts";
export type { BrowserTicket, FlowInfo } from "../../src/carriers/browser/protocol.ts";
export type { Replay } from "../../src/core/replay.ts";
export type { StoredVersion } from "../../src/store/definition-source.ts";
export type { RunRecord } from "../../src/store/run-source.ts";
export type { JsonObject, Operator };

export interface Problem {
  /** The cause, in words. */
  error: string;
}

export interface ApprovalProblem extends Problem {
  /** The run's, if there is such a run. */
  flow?: string;
}

export interface Unsound extends Problem {
  /** The checker's findings, if it came to an end. */
  report?: Report;
}

export interface ShownStep
  extends Omit<JournalEntry, "input">,
    Pick<Envelope, "source" | "reason" | "correlationId"> {
  at: Date;
  input: Pick<Envelope, "id" | "epoch" | "earlier"> & (Request | Fact);
}

export interface ShownRun extends ListedRun {
  context: JsonObject;
  journal: ShownStep[];
}

/** A placed call that has been neither answered nor given up. */
export interface RingingRun {
  id: string;
  status: "ringing";
  journal: [];
}

export interface ErasureAnswer extends Erasure {
  /** If false, nothing was deleted, and `erased` is what would be. */
  confirmed: boolean;
}

export interface OperatorPage {
  /** By name, removed ones included. */
  operators: Operator[];
  next: string | null;
}

export interface OperatorHistory extends Operator {
  /** Newest first. */
  changes: OperatorChange[];
}

export interface OperatorWithToken extends Operator {
  /** It cannot be read again. */
  token: string;
}

export interface VersionPage {
  /** By name, and then newest first. */
  flows: ListedVersion[];
  next: string | null;
}

export interface Publication {
  name: string;
  version: number;
  changed: boolean;
  /** The version that this server now gives to new calls. Null if it was not started with the name. */
  serving: number | null;
}

export interface PlacedCall {
  runId: string;
  callId: string;
  carrier: string;
}
