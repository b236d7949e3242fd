import { DatabaseAwayError } from "../../src/store/database.ts";

const OUTAGE_MS = 3_000;
const RETRY_WAIT_MS = 6_000;

/** `RunStore`'s methods for one run, in memory. A write can fail, or commit and lose its acknowledgement. */
export function memoryStore(world) {
  const stored = { journal: [], snapshot: undefined };
  let downUntil = 0;
  let flowVersion = 0;

  async function query(work) {
    const fault = world.faultOf("store");
    if (fault === "outage") downUntil = world.now + OUTAGE_MS;
    // A run is not judged while a write that failed may still be tried again.
    if (fault || world.now < downUntil) world.after(RETRY_WAIT_MS, () => {});
    await world.pause(fault === "slow" ? world.between(500, 4_000) : world.between(1, 20));
    if (fault === "fail" || world.now < downUntil)
      throw new DatabaseAwayError("The database is down.", false);
    const result = await work();
    await world.pause(world.between(1, 20));
    if (fault === "lose_ack") throw new DatabaseAwayError("The connection to the database was lost.", true);
    return result;
  }
  const write = (_run, entry, snapshot) =>
    query(() => {
      if (stored.journal.some(({ seq, input }) => seq === entry.seq || input.id === entry.input.id))
        return false;
      const { input, verdict, stateAfter } = entry;
      const outcome = verdict.accepted ? stateAfter : `${verdict.reason}: ${verdict.hint}`;
      world.note("journal", `${input.action ?? input.kind} -> ${outcome}`);
      stored.journal.push(entry);
      stored.snapshot = snapshot;
      return true;
    });
  const methods = {
    create(run, ...rest) {
      flowVersion = run.flowVersion;
      return write(run, ...rest);
    },
    ofCall: async () => undefined,
    recentCallsOf: () => query(() => []),
    append: (...args) =>
      stored.snapshot ? write(...args) : query(() => Promise.reject(new Error("No such run."))),
    load: () =>
      query(
        () =>
          stored.snapshot && {
            seq: stored.journal.length,
            flowVersion,
            snapshot: structuredClone(stored.snapshot),
          },
      ),
    journal: (_run, after = 0) => query(() => stored.journal.slice(after)),
    entryOf: (_run, id) => query(() => stored.journal.find(({ input }) => input.id === id)),
  };
  return { stored, methods };
}
