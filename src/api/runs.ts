export type RunStatus = "active" | "done" | "abandoned" | "parked";

export interface RunRow {
  id: string;
  flow: string;
  flowVersion: number;
  status: RunStatus;
  /** Dotted, with one name for each parallel region, joined by commas. */
  state: string;
  call: { carrier: string; callId: string; from: string; to: string } | null;
  forkedFrom: string | null;
  startedAt: string;
  updatedAt: string;
}

export interface RunPage {
  /** Newest first. `live`: a caller is on the line. */
  runs: (RunRow & { live: boolean })[];
  next: string | null;
}

/** Where a run stands after a fork, a retry or a settlement. */
export interface RunStanding {
  id: string;
  status: RunStatus;
  state: string;
}
