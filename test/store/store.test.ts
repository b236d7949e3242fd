import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import type { Database } from "../../src/store/database.ts";
import { migrate } from "../../src/store/migrate.ts";
import { findRuns } from "../../src/store/run-search.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { ENGINES } from "../support/databases.ts";

const snapshot = (note) => ({ status: "active", value: "a", effects: {}, context: { z: 1, a: note } });
const entry = (seq, id = `input-${seq}`, more = {}) => ({
  seq,
  input: {
    kind: "action",
    id,
    at: Date.UTC(2030, 0, 1, 0, 0, seq),
    source: "model",
    reason: "Asked.",
    correlationId: "c",
    ...more,
  },
  verdict: seq === 1 ? { accepted: true } : { accepted: false, reason: "stale", hint: "Too late." },
  stateBefore: seq === 1 ? null : "a",
  stateAfter: "a",
  entered: ["a"],
  commands: [{ kind: "say", text: "Hello." }],
});

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  let db: Database;
  let store: RunStore;
  beforeAll(async () => {
    db = await ENGINES[engine]();
    store = new RunStore(db);
    await migrate(db, { name: "notes", migrations: ["create table notes (text text primary key)"] });
    return () => db.close();
  });

  async function newRun(callId = randomUUID()) {
    const run = {
      id: randomUUID(),
      flow: "f",
      flowVersion: 3,
      call: { carrier: "twilio", callId, from: "1", to: "2" },
    };
    return (await store.create(run, entry(1), snapshot("first"))) ? run : undefined;
  }

  test("a run and its journal read back as they were written, whatever the text", async () => {
    const run = await newRun();
    const odd = "\u0000 \ud800 '); drop table notes; --";
    const second = entry(2, odd, { reason: odd, params: { odd } });
    expect(await store.append(run.id, second, snapshot(odd))).toBe(true);

    expect(await store.journal(run.id)).toEqual([entry(1), second]);
    const stored = await store.load(run.id);
    expect(stored).toMatchObject({ ...run, seq: 2, state: "a", updatedAt: new Date(second.input.at) });
    expect(JSON.stringify(stored.snapshot)).toBe(JSON.stringify(snapshot(odd)));
  });

  test("the journal's columns can be read with plain SQL", async () => {
    const run = await newRun();
    await store.append(run.id, entry(2), snapshot(""));
    const sql =
      "select at, source, reason, verdict, hint, state_before, state_after, correlation_id from ringfence_journal where run_id = $1 and seq = 2";
    expect(Object.values((await db.query(sql, [run.id]))[0])).toEqual([
      new Date("2030-01-01T00:00:02Z"),
      "model",
      "Asked.",
      "stale",
      "Too late.",
      "a",
      "a",
      "c",
    ]);
  });

  test.each(["model", "timer"])(
    "of two writers of one step only one wins, and the snapshot is that one's, from a %s",
    async (source) => {
      const run = await newRun();
      const won = await Promise.all(
        ["x", "y"].map((id) => store.append(run.id, entry(2, id, { source }), snapshot(id))),
      );
      expect(won.toSorted()).toEqual([false, true]);
      expect((await store.load(run.id)).snapshot.context.a).toBe(won[0] ? "x" : "y");
      expect(await store.append(run.id, entry(3, won[0] ? "x" : "y", { source }), snapshot("again"))).toBe(
        false,
      );
      expect(await store.load(run.id)).toMatchObject({ seq: 2 });
    },
  );

  test("two kinds of step that race for one number do not deadlock", async () => {
    const run = await newRun();
    for (let seq = 2; seq < 40; seq++) {
      const append = (source) => store.append(run.id, entry(seq, source + seq, { source }), snapshot(""));
      expect((await Promise.all(["model", "timer"].map(append))).toSorted()).toEqual([false, true]);
    }
  });

  test("a call gets one run", async () => {
    const runs = await Promise.all([newRun("same"), newRun("same")]);
    expect(runs.filter(Boolean)).toHaveLength(1);
  });

  test("pages of runs neither skip nor repeat one", async () => {
    await Promise.all([newRun(), newRun(), newRun()]);
    const page = async (limit, before) => (await findRuns(db, {}, { limit, before })).runs;
    const first = await page(2);
    expect([...first, ...(await page(100, first[1].id))]).toEqual(await page(100));
  });

  test("a transaction that throws leaves nothing, and is unseen while it runs", async () => {
    const inserted = Promise.withResolvers();
    const fail = Promise.withResolvers();
    const work = db.transaction(async (tx) => {
      await tx.query("insert into notes values ('draft')");
      inserted.resolve();
      await fail.promise;
    });
    await inserted.promise;
    const outside = db.query("select from notes where text = 'draft'");
    fail.reject(new Error("No."));
    await expect(work).rejects.toThrow("No.");
    expect(await outside).toEqual([]);
  });

  test("a transaction that swallowed an error does not pass for committed", async () => {
    const work = db.transaction(async (tx) => {
      await tx.query("insert into notes values ('lost')");
      await tx.query("insert into notes values ('lost')").catch(() => {});
    });
    await expect(work).rejects.toThrow(/aborted/);
  });

  test("a transaction's handle is dead once it has ended", async () => {
    const leaked = await db.transaction(async (tx) => tx);
    await expect(leaked.query("select 1")).rejects.toThrow(/already ended/);
  });

  test("the read-only handle cannot write", async () => {
    await expect(db.readOnly.query("insert into notes values ('x')")).rejects.toThrow(/read-only/);
    await expect(db.readOnly.query("commit; insert into notes values ('x')")).rejects.toThrow(
      /multiple commands/,
    );
  });

  test("both engines give the same types", async () => {
    const sql =
      "select 5::bigint as small, 9007199254740993::bigint as large, 1.5::numeric as exact, $1::text[] as list, $2::json as data";
    expect(await db.query(sql, [["a"], '{"b":1}'])).toEqual([
      { small: 5, large: "9007199254740993", exact: "1.5", list: ["a"], data: { b: 1 } },
    ]);
  });

  test("migrations run once each and in order, also when two nodes start together", async () => {
    const flow = {
      name: "counter",
      migrations: ["create table counter (n int)", "insert into counter values (1)"],
    };
    await migrate(db, { ...flow, migrations: flow.migrations.slice(0, 1) });
    await Promise.all([migrate(db, flow), migrate(db, flow)]);
    expect(await db.query("select n from counter")).toEqual([{ n: 1 }]);

    await expect(migrate(db, { ...flow, migrations: ["create table counter (m int)", ""] })).rejects.toThrow(
      /Migration 1 of flow counter has changed/,
    );
    await expect(migrate(db, { ...flow, migrations: [] })).rejects.toThrow(/has migration 2 of flow counter/);
    const broken = [...flow.migrations, "insert into counter values (2)", "nonsense"];
    await expect(migrate(db, { ...flow, migrations: broken })).rejects.toThrow(
      /Migration 4 of flow counter failed.*syntax/,
    );
    expect(await db.query("select n from counter")).toEqual([{ n: 1 }]);
  });
});
