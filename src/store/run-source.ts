import type { JournalEntry } from "../core/entry.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { Database } from "./database.ts";
import { findRuns, type Page, type Paging, type RunFilter } from "./run-search.ts";
import { RunStore, type RunSummary } from "./run-store.ts";

export const EXPORT_FORMAT = 2;
export const MAX_PAGE = 200;

/** A summary as JSON carries it. */
export interface ListedRun extends Omit<RunSummary, "startedAt" | "updatedAt"> {
  startedAt: string;
  updatedAt: string;
}

/** All that is stored of a run. It is one line of an export. */
export interface RunRecord extends ListedRun {
  format: typeof EXPORT_FORMAT;
  seq: number;
  snapshot: Snapshot;
  journal: JournalEntry[];
}

/** Where runs are read from: a database, a server or an export. */
export interface RunSource {
  list(filter: RunFilter, paging: Paging): Promise<Page<ListedRun>>;
  record(id: string): Promise<RunRecord | undefined>;
}

export function listed<T extends RunSummary>(run: T): Omit<T, "startedAt" | "updatedAt"> & ListedRun {
  return { ...run, startedAt: run.startedAt.toISOString(), updatedAt: run.updatedAt.toISOString() };
}

export function databaseSource(db: Database): RunSource {
  const store = new RunStore(db);
  return {
    async list(filter, paging) {
      const { runs, next } = await findRuns(db, filter, paging);
      return { runs: runs.map(listed), next };
    },
    async record(id) {
      const stored = await store.load(id);
      if (!stored) return undefined;
      const { seq, snapshot, holder: _, ...summary } = stored;
      // A live run may take more steps between the reads, and an old one may expire.
      const journal = (await store.journal(id)).filter((entry) => entry.seq <= seq);
      if (journal.length === 0 && !(await store.load(id))) return undefined;
      return { format: EXPORT_FORMAT, ...listed(summary), seq, snapshot, journal };
    },
  };
}

/** Every run that matches, newest first, with one in memory at a time. */
export async function* recordsOf(source: RunSource, filter: RunFilter): AsyncGenerator<RunRecord> {
  let before: string | undefined;
  do {
    const { runs, next } = await source.list(filter, { limit: MAX_PAGE, before });
    for (const { id } of runs) {
      const record = await source.record(id);
      if (record) yield record;
    }
    before = next ?? undefined;
  } while (before);
}
