import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { PACKAGE_ROOT } from "../host/package-files.ts";
import { RunGoneError, VersionError } from "../runtime/errors.ts";
import { DatabaseAwayError } from "../store/database.ts";
import { type Authenticated, authenticate, me } from "./access.ts";
import { approvalRoutes } from "./approvals-api.ts";
import { flowRoutes, type Publishing } from "./flows-api.ts";
import { insightRoutes } from "./insight-api.ts";
import { operatorRoutes } from "./operators-api.ts";
import { recordingRoutes } from "./recording-api.ts";
import { type RunsOptions, runRoutes } from "./runs-api.ts";

const OPENAPI = join(PACKAGE_ROOT, "schema", "openapi.json");

export interface ApiOptions extends RunsOptions {
  adminToken: string;
  /** Without it, there are no routes for flows that are defined as data. */
  publishing?: Publishing;
}

/** The routes that need no call, and so can be served to a command in its own process too. */
export function apiRoutes(options: ApiOptions): Hono<Authenticated> {
  const { runtime, publishing } = options;
  return new Hono<Authenticated>()
    .use(authenticate(options.adminToken, runtime.services.db))
    .get("/me", me)
    .get("/openapi.json", async (c) =>
      c.body(await readFile(OPENAPI, "utf8"), 200, { "content-type": "application/json" }),
    )
    .route("/approvals", approvalRoutes(runtime))
    .route("/operators", operatorRoutes(runtime.services))
    .route("/flows", publishing ? flowRoutes(runtime.services, publishing) : new Hono<Authenticated>())
    .route("/insight", insightRoutes(runtime))
    .route("/runs", runRoutes(options))
    .route("/runs", recordingRoutes(runtime.services.db))
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
      if (error instanceof RunGoneError)
        return c.json({ error: error.message }, error instanceof VersionError ? 409 : 404);
      if (!(error instanceof DatabaseAwayError)) throw error;
      const unsure =
        c.req.method === "GET" ? "" : " Look whether the request was stored before you repeat it.";
      return c.json({ error: `The database does not answer.${unsure}` }, 503);
    });
}
