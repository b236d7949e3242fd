import { type Context, Hono } from "hono";
import { z } from "zod";
import type { RunPage } from "../api/runs.ts";
import type { JournalEntry } from "../core/entry.ts";
import type { Ending } from "../core/input.ts";
import { replay } from "../core/replay.ts";
import { FRAMING, trailLines } from "../runtime/audit-trail.ts";
import { fork } from "../runtime/forking.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { unparkRun } from "../runtime/unparking.ts";
import { flowOfRun } from "../runtime/versions.ts";
import { erase } from "../store/erasure.ts";
import { searchRuns } from "../store/run-search.ts";
import { databaseSource, listed, MAX_PAGE, type RunRecord, recordsOf } from "../store/run-source.ts";
import { refreshStatistics } from "../store/statistics.ts";
import { type Authenticated, needs } from "./access.ts";
import { runsDroppedIn } from "./insight/read-insight.ts";
import {
  eraseBody,
  exportQuery,
  forkBody,
  listQuery,
  parsed,
  refuse,
  replayQuery,
  settleBody,
} from "./run-requests.ts";
import { readTimeline } from "./timeline/read-timeline.ts";

export interface RunsOptions {
  runtime: Runtime;
  /** Whether a call has been placed for this run, which is stored only once that is answered or given up. */
  isRinging(runId: string): Promise<boolean>;
}

/** How long an answer waits for the effects that its request has started. */
const SETTLE_MS = 5_000;
const NO_RUN = "There is no such run.";

function present({ input, ...entry }: JournalEntry): object {
  const { at, source, reason, correlationId, ...rest } = input;
  const { seq, ...outcome } = entry;
  return { seq, at: new Date(at), source, reason, correlationId, input: rest, ...outcome };
}

function idIn(c: Context): string {
  return z.guid().safeParse(c.req.param("id")).data?.toLowerCase() ?? refuse(404, NO_RUN);
}

async function bodyIn<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  return parsed(schema, (await c.req.text()) === "" ? {} : await c.req.json().catch(() => undefined));
}

function stepIn({ seq }: RunRecord, to = seq): number {
  return to <= seq ? to : refuse(400, `The run has only ${seq} steps.`);
}

export function runRoutes({ runtime, isRinging }: RunsOptions): Hono<Authenticated> {
  const { db, clock, log } = runtime.services;
  const source = databaseSource(db);
  const recordIn = async (c: Context): Promise<RunRecord> =>
    (await source.record(idIn(c))) ?? refuse(404, NO_RUN);
  const standing = (result: { id: string } | { refused: string }): Promise<object> =>
    "refused" in result
      ? refuse(409, result.refused)
      : runtime.use(result.id, async (run) => {
          await run.settle(SETTLE_MS);
          return { id: run.id, status: run.snapshot.status, state: run.view.state };
        });

  return new Hono<Authenticated>()
    .get("/", needs("view"), async (c) => {
      const query = parsed(listQuery, c.req.query());
      const { flow, droppedIn } = query;
      await refreshStatistics(db);
      const ids = flow && droppedIn ? await runsDroppedIn(runtime, { ...query, flow }, droppedIn) : undefined;
      const { runs, next } = await searchRuns(db, { ...query, ids }, query);
      return c.json({ runs: runs.map(listed), next } satisfies RunPage);
    })
    .get("/export", needs("view"), (c) => {
      const { format, ...filter } = parsed(exportQuery, c.req.query());
      const { start, end } = FRAMING[format];
      async function* bytes(): AsyncGenerator<Uint8Array> {
        if (start) yield Buffer.from(start);
        for await (const line of trailLines(recordsOf(source, filter), format)) yield Buffer.from(line + end);
      }
      const type = format === "csv" ? "text/csv" : "application/jsonl";
      return c.body(ReadableStream.from(bytes()), 200, { "content-type": `${type}; charset=utf-8` });
    })
    .post("/erase", needs("administer"), async (c) => {
      const request = await bodyIn(c, eraseBody);
      const erasure = await erase(db, { ...request, limit: MAX_PAGE }, clock.now());
      const fields = { operator: c.get("principal").name, runIds: erasure.erased.map(({ id }) => id) };
      if (request.confirm && fields.runIds.length > 0) log.info(fields, "Erased a caller's runs.");
      return c.json({ confirmed: request.confirm, ...erasure });
    })
    .get("/:id", needs("view"), async (c) => {
      const id = idIn(c);
      // Asked first, so that a call which is answered meanwhile is found in one place or the other.
      const ringing = await isRinging(id);
      const run = await source.record(id);
      if (!run) return ringing ? c.json({ id, status: "ringing", journal: [] }) : refuse(404, NO_RUN);
      const { format: _, seq: __, snapshot, journal, ...summary } = run;
      return c.json({ ...summary, context: snapshot.context, journal: journal.map(present) });
    })
    .get("/:id/record", needs("view"), async (c) => c.json<object>(await recordIn(c)))
    .get("/:id/timeline", needs("view"), async (c) => {
      const run = await recordIn(c);
      return c.json<object>(await readTimeline(runtime, run));
    })
    .get("/:id/replay", needs("view"), async (c) => {
      const run = await recordIn(c);
      const to = stepIn(run, parsed(replayQuery, c.req.query()).to);
      const flow = await flowOfRun(runtime, run);
      const result = replay(flow ? [flow] : [], run, run.journal, { to, stored: run });
      if (!result.snapshot && !result.divergence)
        refuse(409, `Step ${to} is of ${run.flow} version ${result.version}, which is not served here.`);
      return c.json<object>(result);
    })
    .post("/:id/fork", needs("administer"), async (c) => {
      const [{ to, effects }, run] = [await bodyIn(c, forkBody), await recordIn(c)];
      const request = { to: stepIn(run, to), effects, operator: c.get("principal").name };
      return c.json(await standing(await fork(runtime, run, request)), 201);
    })
    .post("/:id/retry", needs("administer"), async (c) =>
      c.json(await standing(await unparkRun(runtime, idIn(c), { operator: c.get("principal").name }))),
    )
    .post("/:id/settle", needs("administer"), async (c) => {
      const { effect: key, done = null, failed } = await bodyIn(c, settleBody);
      const outcome: Ending = failed ? { status: "failed", error: failed } : { status: "done", output: done };
      const request = { operator: c.get("principal").name, settled: { key, outcome } };
      return c.json(await standing(await unparkRun(runtime, idIn(c), request)));
    });
}
