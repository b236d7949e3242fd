import { type Db, PgBoss } from "pg-boss";
import type { Queryable } from "../core/definition.ts";
import { digestOf } from "../core/digest.ts";
import { messageOf } from "../core/errors.ts";
import { systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Log } from "../host/log.ts";
import type { Connection, Database } from "./database.ts";

/** A reminder to look at a run. What there is to do is in the run's snapshot. */
export interface Job {
  id: string;
  dueAt: number;
  data: JobData;
}

export interface JobData {
  runId: string;
  name: string;
}

/** How often a node tells the others which queues it works on. */
export const HEARTBEAT_MS = 2_000;
const PAGE = 1_000;
const WARN_EVERY_MS = 60_000;

// A job only commits one input, so it is quick. It is never given up, and waits for as long as no node
// serves its flow's version.
const QUEUE = {
  expireInSeconds: 20,
  retryLimit: 1_000_000,
  retryDelay: 1,
  retryBackoff: true,
  retryDelayMax: 60,
  retentionSeconds: 50 * 365 * 86_400,
  deleteAfterSeconds: 60,
};

/** Each version of a flow has its own queue, so that no node is given a run that it cannot step. */
export function queueOf(flow: string, version: number): string {
  return `${flow}/${version}`;
}

/** Installations that share a database, each with its own search path, must not share jobs. */
export async function jobSchema(db: Queryable): Promise<string> {
  const [home] = await db.query<{ name: string }>(
    "select relnamespace::regnamespace::text as name from pg_class where oid = 'ringfence_runs'::regclass",
  );
  return home?.name === "public" ? "ringfence_jobs" : `ringfence_jobs_${digestOf(home?.name).slice(0, 8)}`;
}

/** pg-boss sends its scripts, of several statements, with no parameters. */
function adapt(connection: Connection): Db {
  return {
    executeSql: async (sql, values) => ({
      rows: await (values?.length ? connection.query(sql, values) : connection.script(sql)),
    }),
  };
}

/** pg-boss, on the same connections as the journal. It also keeps the list of nodes that are alive. */
export class JobQueue {
  readonly #boss: PgBoss;
  readonly #created = new Set<string>();

  private constructor(boss: PgBoss) {
    this.#boss = boss;
  }

  /** `serving`: this node is about to work on the queues, and may be handed their calls. */
  static async open(
    db: Database,
    node: string,
    queues: readonly string[],
    log: Log,
    serving = false,
  ): Promise<JobQueue> {
    const schema = await jobSchema(db);
    const found = await db.query("select from pg_namespace where nspname = $1", [schema]);
    const boss = new PgBoss({
      db: adapt(db),
      schema,
      // Postgres asks for the right to create a schema even when it is there.
      createSchema: found.length === 0,
      backend: db.shared ? "postgres" : "pglite",
      schedule: false,
      // Its workers are first listed by a heartbeat, and an old node may drain before that.
      instanceName: [node, ...(serving ? queues : [])].join(" "),
      instanceHeartbeatSeconds: HEARTBEAT_MS / 1_000,
      superviseIntervalSeconds: 10,
      monitorIntervalSeconds: 10,
      maintenanceIntervalSeconds: 3_600,
      openTelemetry: { enabled: false },
    });
    let warnedAt = -Infinity;
    // With the database away, every poll fails.
    boss.on("error", (error) => {
      const due = systemClock.now() >= warnedAt + WARN_EVERY_MS;
      if (due) warnedAt = systemClock.now();
      log[due ? "warn" : "debug"]({ error: Object(error).message }, "The job queue had an error.");
    });
    const queue = new JobQueue(boss);
    try {
      // Of two nodes that install it at once, one can fail.
      await boss.start({ attempts: 3 });
      for (const name of queues) await queue.create(name);
    } catch (error) {
      await queue.close().catch(() => {});
      throw new ConfigError(
        `The job queue does not start: ${messageOf(error)}. It needs the schema ${schema}, or the right to create it.`,
      );
    }
    return queue;
  }

  /** Safe to repeat. Call it before any step that may write to the queue. */
  async create(queue: string): Promise<void> {
    if (this.#created.has(queue)) return;
    await this.#boss.createQueue(queue, QUEUE);
    // pg-boss looks a queue up on first use, which inside a step would need a second connection.
    await this.#boss.findJobs(queue, { limit: 1 });
    this.#created.add(queue);
  }

  async add(tx: Connection, queue: string, jobs: readonly Job[]): Promise<void> {
    if (jobs.length === 0) return;
    const rows = jobs.map(({ id, dueAt, data }) => ({ id, data, startAfter: new Date(dueAt).toISOString() }));
    await this.#boss.insert(queue, rows, { db: adapt(tx) });
  }

  /** Completing a job would do nothing, as most are never fetched. */
  async remove(tx: Connection, queue: string, jobs: readonly Job[]): Promise<void> {
    const ids = jobs.map(({ id }) => id);
    if (ids.length > 0) await this.#boss.deleteJob(queue, ids, { db: adapt(tx) });
  }

  /** A job for which `handle` rejects comes again. */
  async work(queue: string, handle: (data: JobData) => Promise<void>): Promise<void> {
    const options = {
      batchSize: 20,
      burstWhenBatchFull: true,
      pollingIntervalSeconds: 1,
      perJobResults: true,
    } as const;
    await this.#boss.work<JobData, unknown, typeof options>(queue, options, (jobs) =>
      Promise.all(
        jobs.map(({ id, data }) =>
          handle(data).then(
            () => ({ id, status: "completed" as const }),
            () => ({ id, status: "failed" as const }),
          ),
        ),
      ),
    );
  }

  stopWork(queue: string): Promise<void> {
    return this.#boss.offWork(queue, { wait: false });
  }

  /** The nodes that have been heard from in the last 6 s, with the queues that each works on. */
  async liveNodes(): Promise<Map<string, string[]>> {
    const nodes = new Map<string, string[]>();
    for (let after: string | undefined, full = true; full; ) {
      const page = await this.#boss.getInstances({ limit: PAGE, after });
      for (const { name, live, workers, startedOn, heartbeatOn } of page) {
        const [node, ...promised] = name?.split(" ") ?? [];
        if (node && live)
          nodes.set(node, heartbeatOn > startedOn ? workers.map(({ queue }) => queue) : promised);
      }
      [after, full] = [page.at(-1)?.id, page.length === PAGE];
    }
    return nodes;
  }

  close(): Promise<void> {
    return this.#boss.stop({ timeout: 5_000 });
  }
}
