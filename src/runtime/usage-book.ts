import { messageOf } from "../core/errors.ts";
import { type Cancel, systemClock } from "../host/clock.ts";
import { Queue } from "../host/queue.ts";
import { whilePatient } from "../store/patience.ts";
import { addUsages, type UsageRow } from "../store/usage-store.ts";
import type { RunServices } from "./writer.ts";

/** On the real clock, as the database's own limits are. It is the most usage that a crash can lose. */
const GATHER_MS = 500;
const MAX_ROWS = 500;
const MAX_WAITING_BATCHES = 64;

/**
 * Stores the voice models' usage of all calls together. A commit for each row would cost more than the turn that
 * it is for, and stand in the way of its step. No step waits for a batch, and one that fails is dropped.
 */
export class UsageBook {
  readonly #services: Pick<RunServices, "db" | "clock" | "log" | "track">;
  readonly #queue = new Queue("The calls' cost", MAX_WAITING_BATCHES);
  #rows: UsageRow[] = [];
  #endWait: Cancel = () => {};
  #lastBatch = Promise.resolve();
  #failing = false;
  #closing = false;

  constructor(services: Pick<RunServices, "db" | "clock" | "log" | "track">) {
    this.#services = services;
  }

  add(row: UsageRow): void {
    const count = this.#rows.push(row);
    if (this.#closing || count >= MAX_ROWS) this.flush();
    else if (count === 1) this.#endWait = systemClock.after(GATHER_MS, () => this.flush());
  }

  /** A response that a hang-up has cancelled may still be reported. From now on, no row waits for others. */
  close(): void {
    this.#closing = true;
    this.flush();
  }

  /** For a reader in this process. Never rejects. */
  stored(): Promise<void> {
    this.flush();
    return this.#lastBatch;
  }

  flush(): void {
    const { db, clock, log, track } = this.#services;
    const rows = this.#rows.splice(0);
    this.#endWait();
    if (rows.length === 0) return;
    const stored = this.#queue.run(() => whilePatient(clock, () => addUsages(db, rows)));
    this.#lastBatch = stored.then(
      () => {
        this.#failing = false;
      },
      (error: unknown) => {
        const fields = { runIds: [...new Set(rows.map(({ runId }) => runId))], error: messageOf(error) };
        if (!this.#failing) log.warn(fields, "The calls' cost could not be stored, and will have a gap.");
        this.#failing = true;
      },
    );
    track(this.#lastBatch);
  }
}
