import { messageOf } from "../core/errors.ts";
import type { Cancel } from "../host/clock.ts";
import { expire } from "../store/erasure.ts";
import type { RunServices } from "./writer.ts";

const HOUR_MS = 60 * 60_000;
const BATCH = 200;

/** Deletes the runs that have been over for `days`, now and then every hour. Any number of nodes may. */
export function startRetention({ db, clock, log, track }: RunServices, days: number): Cancel {
  let stopped = false;
  let cancelWait: Cancel = () => {};

  async function sweep(): Promise<void> {
    const cutoff = clock.now() - days * 24 * HOUR_MS;
    let runs = 0;
    try {
      // Until none is left, as a run's going frees its forks.
      for (let deleted = BATCH; deleted > 0 && !stopped; runs += deleted)
        deleted = await expire(db, cutoff, BATCH);
    } catch (error) {
      log.warn({ error: messageOf(error) }, "Could not delete old runs. The next try is in an hour.");
    }
    if (runs > 0) log.info({ runs, days }, "Deleted runs that are past RETENTION_DAYS.");
    if (!stopped) cancelWait = clock.after(HOUR_MS, () => track(sweep()));
  }

  track(sweep());
  return () => {
    stopped = true;
    cancelWait();
  };
}
