import { Hono } from "hono";
import { z } from "zod";
import type { JournalEntry } from "../core/entry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type Authenticated, needs } from "./access.ts";

export interface RunsOptions {
  runtime: Runtime;
  /** Whether a call has been placed for this run, which is stored only once that is answered or given up. */
  isRinging(runId: string): Promise<boolean>;
}

const page = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  before: z.guid().optional(),
});

function present({ input, ...entry }: JournalEntry): object {
  const { at, source, reason, correlationId, ...rest } = input;
  const { seq, ...outcome } = entry;
  return { seq, at: new Date(at), source, reason, correlationId, input: rest, ...outcome };
}

export function runRoutes({ runtime: { store }, isRinging }: RunsOptions): Hono<Authenticated> {
  return new Hono<Authenticated>()
    .get("/", needs("view"), async (c) => {
      const query = page.safeParse(c.req.query()).data;
      if (!query)
        return c.json({ error: "limit must be from 1 to 200, and before must be a run's id." }, 400);
      return c.json({ runs: await store.list(query.limit, query.before) });
    })
    .get("/:id", needs("view"), async (c) => {
      const id = z.guid().safeParse(c.req.param("id")).data;
      // Asked first, so that a call which is answered meanwhile is found in one place or the other.
      const ringing = id && (await isRinging(id));
      const run = id && (await store.load(id));
      if (!run && ringing) return c.json({ id, status: "ringing", journal: [] });
      if (!run) return c.json({ error: "There is no such run." }, 404);
      const { seq, snapshot, holder: _, ...summary } = run;
      const journal = (await store.journal(run.id)).filter((entry) => entry.seq <= seq).map(present);
      return c.json({ ...summary, context: snapshot.context, journal });
    });
}
