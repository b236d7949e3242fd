import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { DatabaseAwayError } from "../../src/store/database.ts";
import { migrate } from "../../src/store/migrate.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { newDatabase } from "../support/databases.ts";

const snapshot = { status: "active", effects: {} };
const entry = (seq) => ({
  seq,
  input: { id: `input-${seq}`, at: 0, source: "model", reason: "", correlationId: "" },
  verdict: { accepted: true },
  ...{ stateBefore: null, stateAfter: "a", entered: [], commands: [] },
});

/** pg keeps its deadlines with Node's own timers, so those are faked. Gives the error that came at just that time. */
async function failureAt(ms, start, ready = Promise.resolve()) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const failed = vi.fn((error) => error);
  const failure = start().catch(failed);
  await ready;
  await setImmediate();
  await vi.advanceTimersByTimeAsync(ms - 1);
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  return failure;
}

/** Transactions that do `sql` and then stay open. `release` ends them. */
async function holding(db, count, sql) {
  const released = Promise.withResolvers();
  const ends = [];
  for (let held = 0; held < count; held++) {
    const inside = Promise.withResolvers();
    ends.push(
      db.transaction((tx) =>
        tx
          .query(sql)
          .then(inside.resolve)
          .then(() => released.promise),
      ),
    );
    await inside.promise;
  }
  return () => Promise.all([released.resolve(), ...ends]);
}

test.each([0, 1])("a step's statement gets 5 s, when %i have gone before it", async (before) => {
  const db = await newDatabase();
  await migrate(db);
  const [store, id] = [new RunStore(db), randomUUID()];
  await store.create({ id, flow: "f", flowVersion: 1, call: null }, entry(1), snapshot);
  if (before) await store.append(id, entry(2), snapshot);
  const release = await holding(db, 1, "select from ringfence_runs for update");

  const error = await failureAt(5_000, () => store.append(id, entry(2 + before), snapshot));
  expect([error instanceof DatabaseAwayError, error.sent]).toEqual([true, true]);
  await release();
});

test("a connection is waited for for 10 s", async () => {
  const db = await newDatabase();
  const release = await holding(db, 10, "select");

  const error = await failureAt(10_000, () => db.query("select"));
  expect([error instanceof DatabaseAwayError, error.sent]).toEqual([true, false]);
  await release();
});

test("a flow's transaction gets 60 s, and is then rolled back", async () => {
  const db = await newDatabase();
  const inside = Promise.withResolvers();
  const work = (tx) => tx.query("create table undone ()").then(() => new Promise(() => inside.resolve()));

  const error = await failureAt(60_000, () => db.transaction(work), inside.promise);
  expect(error.message).toBe("A transaction took more than 60 s.");
  expect(await db.query("select to_regclass('undone') as found")).toEqual([{ found: null }]);
});
