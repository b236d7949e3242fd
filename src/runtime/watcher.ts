import type { CallDetails } from "../core/input.ts";
import type { OpenEffect } from "../core/snapshot.ts";
import type { UsageRow } from "../store/usage-store.ts";
import type { AttemptResult } from "./attempt.ts";
import type { Run } from "./run.ts";

/** What is stored of a run beside its snapshot. */
export interface Provenance {
  call: CallDetails | null;
  forkedFrom: string | null;
  startedAt: Date;
}

export interface EndedAttempt {
  open: OpenEffect;
  since: number;
  status: AttemptResult["status"];
}

/** Is told of this process's work on runs, for metrics and traces. It must neither throw nor wait. */
export interface RunWatcher {
  /** The run has come into memory, and has applied no step yet. */
  held(run: Run, provenance: Provenance): void;
  committed(ms: number): void;
  attempted(run: Run, attempt: EndedAttempt): void;
  spent(flow: string, row: UsageRow): void;
}
