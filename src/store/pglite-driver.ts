import type { Clock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { MODULE_EXTENSION } from "../host/package-files.ts";
import { Queue } from "../host/queue.ts";
import { startThread } from "../host/thread.ts";
import { claimFolder } from "./data-folder.ts";
import { CONNECTION_WAIT_MS, type Connection, type Driver, TRANSACTION_LIMIT_MS } from "./database.ts";
import type { PgliteReply, PgliteRequest } from "./pglite-worker.ts";

const MAX_WAITING = 10_000;

/** PGlite blocks the thread that it runs on, so it gets its own. With no `dataDir`, it lives in memory. */
export async function pgliteDriver(dataDir: string | undefined, clock: Clock): Promise<Driver> {
  const folder = dataDir === undefined ? undefined : claimFolder(dataDir);
  const worker = startThread(new URL(`./pglite-worker${MODULE_EXTENSION}`, import.meta.url), {
    workerData: { folder: folder?.database },
    execArgv: [],
  });
  const waiting = new Map<number, PromiseWithResolvers<unknown[]>>();
  let lastId = 0;
  let stopped: Error | undefined;
  const stop = (error: Error): void => {
    stopped ??= error;
    for (const { reject } of waiting.values()) reject(stopped);
  };
  worker.on("error", stop);
  worker.on("exit", () => stop(new Error("The embedded database has stopped.")));
  worker.on("message", (reply: PgliteReply) => {
    const request = waiting.get(reply.id);
    if ("rows" in reply) request?.resolve(reply.rows);
    else request?.reject(Object.assign(new Error(reply.error), { code: reply.code }));
  });

  const ask = async (request: PgliteRequest, limitMs = TRANSACTION_LIMIT_MS): Promise<unknown[]> => {
    if (stopped) throw stopped;
    const id = ++lastId;
    const reply = Promise.withResolvers<unknown[]>();
    worker.postMessage({ id, request });
    waiting.set(id, reply);
    return withDeadline(clock, limitMs, "A query", reply.promise).finally(() => waiting.delete(id));
  };
  const connection = (limitMs = TRANSACTION_LIMIT_MS): Connection => ({
    query: <Row>(sql: string, params: readonly unknown[] = []) =>
      ask({ kind: "query", sql, params }, limitMs) as Promise<Row[]>,
    script: (sql) => ask({ kind: "script", sql }, limitMs),
    change: async (sql, params) => Number((await ask({ kind: "change", sql, params }, limitMs))[0]),
  });
  const release = async (): Promise<void> => {
    await worker.terminate();
    folder?.release();
  };

  try {
    await connection().script("select");
    folder?.markCreated();
  } catch (error) {
    await release();
    throw error;
  }

  // There is one connection, so it is held for each whole transaction.
  const lock = new Queue("The embedded database", MAX_WAITING);
  const borrow = <T>(work: (connection: Connection) => Promise<T>, answerMs = 0): Promise<T> =>
    new Promise((resolve, reject) => {
      let gaveUp = false;
      const cancel = clock.after(CONNECTION_WAIT_MS, () => {
        gaveUp = true;
        reject(
          new Error("The embedded database stayed busy. Inside db.transaction(tx => ...), query through tx."),
        );
      });
      const turn = async (): Promise<void> => {
        cancel();
        if (!gaveUp) resolve(await work(connection(Math.max(answerMs, TRANSACTION_LIMIT_MS))));
      };
      lock.run(turn).catch(reject).finally(cancel);
    });
  return { borrow, close: () => borrow(() => ask({ kind: "close" })).then(release, release) };
}
