import { type Clock, pause } from "../host/clock.ts";
import { DatabaseAwayError } from "./database.ts";

/** Long enough for Postgres to restart, and short enough for a caller to hold. */
export const PATIENCE_MS = 6_000;
const PAUSE_MS = 250;

/** Tries `work` again while the database is away. It must be safe to repeat. */
export async function whilePatient<T>(clock: Clock, work: () => Promise<T>): Promise<T> {
  for (const until = clock.now() + PATIENCE_MS; ; await pause(clock, PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof DatabaseAwayError) || clock.now() >= until) throw error;
    }
  }
}
