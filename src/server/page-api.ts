import { Hono } from "hono";
import { z } from "zod";
import type { BrowserCallRequest, Catalog } from "../api/catalog.ts";
import type { Calls } from "../call/calls.ts";
import type { BrowserCarrier } from "../carriers/browser/browser.ts";
import type { FlowInfo } from "../carriers/browser/protocol.ts";
import { chartOf } from "../check/chart.ts";
import { takesNoCalls } from "../core/no-call.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { StoredRun } from "../store/run-store.ts";
import { type Authenticated, lacks, needs } from "./access.ts";
import type { FlowCatalog } from "./catalog.ts";
import { FLOW_NAME } from "./definitions/names.ts";
import { bodyOf, problemsIn } from "./request-body.ts";
import { parsed, refuse } from "./run-requests.ts";

export interface PageOptions {
  catalog: FlowCatalog;
  runtime: Runtime;
  browser: BrowserCarrier;
  calls: Calls;
  /** The model that new calls start with. */
  voice: string;
}

const NAME = "must be a flow's name";
const VERSION = "must be a version's number";

const name = z.string(NAME).regex(FLOW_NAME, NAME);

export const chartQuery = z.object({
  version: z.coerce.number(VERSION).pipe(z.int32(VERSION).min(1, VERSION)).optional(),
  expand: z.enum(["true", "false"], "must be true or false").optional(),
});

export const browserCallBody = bodyOf('{"flow":"bank"}', {
  flow: name.optional(),
  run: z.guid("must be a run's id").toLowerCase().optional(),
  record: z.boolean("must be true or false").optional(),
});

export function noRoom({ draining }: Calls): { error: string } {
  return {
    error: draining
      ? "This server is stopping, and takes no new calls."
      : "The server is at MAX_CALLS. Try again when a call has ended.",
  };
}

/** Why no call may take this run up, unless it is a fork that waits for one. */
function whyUncallable({ flow, forkedFrom, snapshot }: StoredRun): string | undefined {
  if (snapshot.caller === "none") return takesNoCalls(flow);
  if (!forkedFrom)
    return "Only a fork can be called, and this run is not one. Fork it at a step, and call that.";
  if (snapshot.status === "parked") return "The fork is parked. Retry it, or fork at an earlier step.";
  if (snapshot.caller !== "present" || snapshot.status !== "active")
    return "The fork's call is over. Fork again, at a step where the caller was still on the line.";
  if (snapshot.graceEndsAt === undefined) return "The fork has a call already. Fork again for another.";
  return undefined;
}

async function refuseFork(runtime: Runtime, id: string, flow: string | undefined): Promise<void> {
  const run = (await runtime.store.load(id)) ?? refuse(404, "There is no such run.");
  if (flow !== undefined && flow !== run.flow)
    refuse(400, `The run is of ${run.flow}, not ${flow}. Leave flow out.`);
  const why = whyUncallable(run);
  if (why) refuse(409, why);
  // This says why not, if no flow here may step it.
  await runtime.use(id, async () => {});
}

/** What the console needs to choose a flow, draw it and call it. */
export function pageApiRoutes({ catalog, runtime, browser, calls, voice }: PageOptions): Hono<Authenticated> {
  return new Hono<Authenticated>()
    .get("/flow", (c) => {
      const { name, title, demo } = catalog.first;
      return c.json<FlowInfo>({ name, title, demo, voice });
    })
    .get("/catalog", async (c) => c.json<Catalog>({ flows: await catalog.list(), voice }))
    .get("/catalog/:name/chart", async (c) => {
      const principal = c.get("principal");
      // Its labels have the source of guards.
      if (!principal.permissions.some((it) => it === "view" || it === "administer"))
        return c.json(lacks(principal, "view"), 403);
      const path = parsed(z.object({ name }), c.req.param());
      const { version, expand } = parsed(chartQuery, c.req.query());
      const flow = await (version ? catalog.version(path.name, version) : catalog.newest(path.name));
      return c.json<object>(chartOf(flow, { expand: expand === "true" }));
    })
    .post("/browser-calls", needs("administer"), async (c) => {
      const given: unknown = (await c.req.text()) === "" ? {} : await c.req.json().catch(() => undefined);
      const { data, error } = browserCallBody.safeParse(given);
      if (error) return c.json(problemsIn(error), 400);
      const { flow, run, record }: BrowserCallRequest = data;
      if (run) await refuseFork(runtime, run, flow);
      else await catalog.expectCallable(flow ?? catalog.first.name);
      if (!calls.hasRoom) return c.json(noRoom(calls), 503);
      return c.json(browser.ticket({ flow, forkId: run, record }), 201);
    });
}
