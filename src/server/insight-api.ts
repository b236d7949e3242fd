import { Hono } from "hono";
import type { Runtime } from "../runtime/runtime.ts";
import { type Authenticated, needs } from "./access.ts";
import { readInsight } from "./insight/read-insight.ts";
import { insightQuery, parsed, refuse } from "./run-requests.ts";

export function insightRoutes(runtime: Runtime): Hono<Authenticated> {
  return new Hono<Authenticated>().get("/:flow", needs("view"), async (c) => {
    const scope = { flow: c.req.param("flow"), ...parsed(insightQuery, c.req.query()) };
    return c.json((await readInsight(runtime, scope)) ?? refuse(404, "No flow or run has that name."));
  });
}
