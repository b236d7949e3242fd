import { parentPort, workerData } from "node:worker_threads";
import { PGlite, types } from "@electric-sql/pglite";
import { messageOf } from "../core/errors.ts";
import { parseBigint } from "./database.ts";

export type PgliteRequest =
  | { kind: "query" | "change"; sql: string; params: readonly unknown[] }
  | { kind: "script"; sql: string }
  | { kind: "close" };

export type PgliteReply = { id: number } & ({ rows: unknown[] } | { error: string; code: unknown });

const { folder } = workerData as { folder: string | undefined };
const db = new PGlite({ dataDir: folder, parsers: { [types.INT8]: parseBigint } });

async function perform(request: PgliteRequest): Promise<unknown[]> {
  if (request.kind === "query") return (await db.query(request.sql, [...request.params])).rows;
  if (request.kind === "change") return [(await db.query(request.sql, [...request.params])).affectedRows];
  if (request.kind === "script") return (await db.exec(request.sql)).flatMap(({ rows }) => rows);
  await db.close();
  return [];
}

parentPort?.on("message", ({ id, request }: { id: number; request: PgliteRequest }) => {
  const reply = (message: PgliteReply): void => parentPort?.postMessage(message);
  perform(request).then(
    (rows) => reply({ id, rows }),
    (error: unknown) => reply({ id, error: messageOf(error), code: Object(error).code }),
  );
});
