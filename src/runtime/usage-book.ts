import { messageOf } from "../core/errors.ts";
import { type Cancel, systemClock } from "../host/clock.ts";
import { whilePatient } from "../store/patience.ts";
import { addUsages, type UsageRow } from "../store/usage-store.ts";
import type { RunServices } from "./writer.ts";

/** On the real clock, as the database's own limits are. It is the most usage that a crash can lose. */
const GATHER_MS = 500;
const MAX_ROWS = 500;
export const MAX_WAITING_ROWS = 10_000;

/**
 * Stores the voice models' usage of all calls together. A commit for each row would cost more than the turn that
 * it is for, and stand in the way of its step. No step waits for a batch, and one that fails is dropped.
 */
export class UsageBook {
  readonly #services: Pick<RunServices, "db" | "clock" | "log" | "track">;
  readonly #rows: UsageRow[] = [];
  #endWait: Cancel = () => {};
  #lastBatch = Promise.resolve();
  #due = false;
  #failing = false;
  #closing = false;

  constructor(services: Pick<RunServices, "db" | "clock" | "log" | "track">) {
    this.#services = services;
  }

  add(row: UsageRow): void {
    if (this.#rows.length >= MAX_WAITING_ROWS) {
      this.#drop([row], `${MAX_WAITING_ROWS} rows are waiting already.`);
      return;
    }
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

  /** At most one batch is being stored. The next takes all the rows that have come by the time it starts. */
  flush(): void {
    this.#endWait();
    if (this.#rows.length === 0 || this.#due) return;
    this.#due = true;
    this.#lastBatch = this.#lastBatch.then(() => this.#store());
    this.#services.track(this.#lastBatch);
  }

  async #store(): Promise<void> {
    const { db, clock } = this.#services;
    const rows = this.#rows.splice(0);
    this.#due = false;
    this.#endWait();
    try {
      await whilePatient(clock, () => addUsages(db, rows));
      this.#failing = false;
    } catch (error) {
      this.#drop(rows, messageOf(error));
    }
  }

  #drop(rows: readonly UsageRow[], error: string): void {
    const runIds = [...new Set(rows.map(({ runId }) => runId))];
    if (!this.#failing)
      this.#services.log.warn({ runIds, error }, "The calls' cost could not be stored, and will have a gap.");
    this.#failing = true;
  }
}
