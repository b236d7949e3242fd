import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { Recovery } from "../../src/runtime/recovery.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { JobQueue, queueOf } from "../../src/store/job-queue.ts";
import { migrate } from "../../src/store/migrate.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "./databases.ts";
import { capturedLog } from "./live-run.ts";

const VERSIONS = [1, 2, 3, 4];

const envelope = (source) => ({ id: randomUUID(), source, reason: "", correlationId: "test" });

/** These go past the membrane, which would wait for an effect. */
export const act = (run, action, params = {}) =>
  run.send({ kind: "action", action, params, turn: run.snapshot.turn, ...envelope("keypad") });
export const hangUp = (run) => run.send({ kind: "hangup", cause: "caller_hung_up", ...envelope("carrier") });
export const unpark = (run, settled) =>
  run.record({ kind: "unpark", operator: "on-call", settled, ...envelope("operator") });

/** A node's own way to the database. `atCommit` is called before and after each commit, and may throw. */
function wire(db, node) {
  const alive = (work) => (node.dead ? Promise.reject(new Error("This node is dead.")) : work());
  const watched = (kind) => async (work, idleMs) => {
    const result = await db[kind](async (tx) => {
      const found = await alive(() => work(tx));
      await alive(async () => node.atCommit("before"));
      return found;
    }, idleMs);
    node.atCommit("after");
    return result;
  };
  return {
    reserved: (ms) => wire(db.reserved(ms), node),
    query: (sql, params) => alive(() => db.query(sql, params)),
    change: (sql, params) => alive(() => db.change(sql, params)),
    readOnly: { query: (sql, params) => alive(() => db.readOnly.query(sql, params)) },
    transaction: watched("transaction"),
    ownTransaction: watched("ownTransaction"),
  };
}

/** Nodes on one database, each with its own fake clock. No job is taken up until a test says so. */
export async function runtimes(flow, engine) {
  const db = await newDatabase(engine);
  await migrate(db, flow);
  const { log } = capturedLog();
  const queues = [flow, ...flow.children].flatMap(({ name }) => VERSIONS.map((it) => queueOf(name, it)));
  const queue = await JobQueue.open(db, "test", queues, log);
  onTestFinished(() => queue.close());
  const jobs = () =>
    db.query("select name as queue, data, start_after from ringfence_jobs.job order by start_after");

  function node(served = flow, now = undefined) {
    const died = Promise.withResolvers();
    const it = { dead: false, died: died.promise, atCommit() {}, clock: new FakeClock(now) };
    const own = wire(db, it);
    const services = { db: own, store: new RunStore(own), queue, node: randomUUID(), clock: it.clock, log };
    const runtime = new Runtime([served], services);
    const recovery = new Recovery(runtime, async () => {});
    return Object.assign(it, {
      runtime,
      recovery,
      start: (call = {}) =>
        runtime.start(served, { carrier: "test", callId: randomUUID(), from: "", to: "", ...call }),
      launch: (input) => runtime.launch(served, input),
      /** From now on it reads and writes nothing. */
      kill() {
        it.dead = true;
        died.resolve();
      },
      /** Dies at the `count`th boundary from now. Each commit has two: just before it, and just after. */
      killAt(count) {
        let left = count;
        it.atCommit = () => {
          if (--left > 0) return;
          it.kill();
          throw new Error("This node is dead.");
        };
      },
      /** Resolves when the node has done all that it can without time passing. */
      quiet: () => Promise.race([runtime.idle(), it.died]),
      async pass(ms) {
        await it.clock.advance(ms);
        await it.quiet();
      },
      /** Takes up every job, as if each had fallen due. */
      async recover() {
        for (const { data } of await jobs())
          await Promise.race([recovery.handle(data), it.died]).catch((error) => {
            if (!it.dead) throw error;
          });
        await it.quiet();
      },
      /** Whether `run` is still this node's copy, once its holder has let go. */
      remembers: (run) => runtime.use(run.id, async (found) => found === run),
    });
  }
  const store = new RunStore(db);
  return { db, node, jobs, stored: ({ id }) => store.load(id), journal: ({ id }) => store.journal(id) };
}
