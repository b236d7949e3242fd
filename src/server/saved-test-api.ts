import { Hono } from "hono";
import { z } from "zod";
import type { SavedTest } from "../api/saved-test.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { databaseSource } from "../store/run-source.ts";
import { type Authenticated, needs } from "./access.ts";
import { refuse } from "./run-requests.ts";
import { type FlowFiles, testedFlow } from "./saved-test/flow-source.ts";
import { RetraceError } from "./saved-test/retrace.ts";
import { writeTest } from "./saved-test/write-test.ts";

export function savedTestRoutes(runtime: Runtime, filesOf: (flow: string) => FlowFiles): Hono<Authenticated> {
  const source = databaseSource(runtime.services.db);
  return new Hono<Authenticated>().get("/:id/test", needs("view"), async (c) => {
    const id = z.guid().safeParse(c.req.param("id")).data;
    const run = (id && (await source.record(id.toLowerCase()))) || refuse(404, "There is no such run.");
    try {
      return c.json<SavedTest>(writeTest(run, await testedFlow(runtime, run, filesOf(run.flow))));
    } catch (error) {
      if (!(error instanceof RetraceError)) throw error;
      return refuse(409, `This run cannot be saved as a test. ${error.message}`);
    }
  });
}
