import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { JobQueue } from "../../src/store/job-queue.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { ENGINES, newDatabase, newPostgresUrl } from "../support/databases.ts";
import { capturedLog } from "../support/live-run.ts";
import { eventually } from "../support/rig.ts";

const job = (name) => ({ id: randomUUID(), dueAt: 0, data: { runId: "run", name } });

async function connected(url) {
  const db = await openDatabase({ url }, systemClock);
  onTestFinished(() => db.close());
  return db;
}

async function queueOn(db) {
  await migrate(db);
  const queue = await JobQueue.open(db, randomUUID(), ["f/1"], capturedLog().log);
  onTestFinished(() => queue.close());
  return queue;
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a job comes only if its transaction commits, and again if its work fails", async () => {
    const db = await newDatabase(engine);
    const queue = await queueOn(db);
    const [kept, undone, removed] = ["kept", "undone", "removed"].map(job);
    await db.transaction((tx) => queue.add(tx, "f/1", [kept, removed]));
    await db.transaction((tx) => queue.remove(tx, "f/1", [removed]));
    const failing = db.transaction((tx) => queue.add(tx, "f/1", [undone]).then(() => tx.query("nonsense")));
    await expect(failing).rejects.toThrow(/syntax/);

    const seen = [];
    await queue.work("f/1", async ({ name }) => {
      if (seen.push(name) === 1) throw new Error("Not yet.");
    });
    await eventually(() => seen.length === 2);
    expect(seen).toEqual(["kept", "kept"]);
  });
});

test("nodes that start together on a new database all start", async () => {
  const url = await newPostgresUrl();
  const dbs = await Promise.all([1, 2, 3].map(() => connected(url)));
  await migrate(dbs[0]);
  const [queue] = await Promise.all(dbs.map(queueOn));
  expect((await queue.liveNodes()).size).toBe(3);
});

test("two installations in one database keep their jobs apart", async () => {
  const url = await newPostgresUrl();
  const db = await connected(url);
  await db.query("create schema other");
  const other = await connected(`${url}?options=-c%20search_path%3Dother`);
  const queue = await queueOn(other);
  await queueOn(db);
  await queue.add(other, "f/1", [job("theirs")]);
  expect(await db.query("select from ringfence_jobs.job")).toEqual([]);
});

test("a role that may not create schemas is told which one to be given, and then starts", async () => {
  const url = await newPostgresUrl();
  const admin = await connected(url);
  const role = `role_${randomUUID().slice(0, 8)}`;
  await admin.script(`create role ${role} login; grant all on schema public to ${role}`);
  const db = await connected(url.replace("ringfence@", `${role}@`));
  await expect(queueOn(db)).rejects.toThrow(/permission denied.*schema ringfence_jobs/);
  await admin.query(`create schema ringfence_jobs authorization ${role}`);
  await expect(queueOn(db)).resolves.toBeInstanceOf(JobQueue);
});

test("a listener that loses its connection comes back, and says that it may have missed messages", async () => {
  const db = await newDatabase();
  const heard = [];
  onTestFinished(await db.listen("news", { message: (it) => heard.push(it), gap: () => heard.push("gap") }));
  await db.query(
    "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and query like 'listen%'",
  );
  await eventually(() => heard.length === 1);
  await db.query("notify news, 'hello'");
  await eventually(() => heard.length === 2);
  expect(heard).toEqual(["gap", "hello"]);
});
