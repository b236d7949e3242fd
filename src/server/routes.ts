import type { Hono } from "hono";
import { withDeadline } from "../host/deadline.ts";
import { apiRoutes } from "./api.ts";
import { createApp } from "./app.ts";
import { FlowCatalog } from "./catalog.ts";
import type { Follower } from "./definitions/follower.ts";
import { type DialRequest, dialRoutes, orderOf } from "./dial.ts";
import { metricsRoute } from "./monitoring/metrics-route.ts";
import type { OpenFlows } from "./open-flows.ts";
import type { OpenPhones } from "./open-phones.ts";
import type { Setup } from "./options.ts";
import { pageApiRoutes } from "./page-api.ts";
import type { Reloader } from "./reloader.ts";
import { filesIn } from "./saved-test/flow-files.ts";
import { savedTestRoutes } from "./saved-test-api.ts";
import { Previewer } from "./surveys/previewer.ts";
import { surveyRoutes } from "./surveys-api.ts";

const READY_MS = 2_000;

export interface Routes {
  app: Hono;
  /** Throws the `ConfigError` for which `POST /api/calls` would refuse this body. */
  checkDial(request: DialRequest): void;
}

export function routesOver(
  { settings, listings, registry, adminToken, clock, log, parts }: Setup,
  { db, runtime, monitor, publisher, directory, unlisted }: OpenFlows,
  { calls, browser, carriers }: OpenPhones,
  { reloader, follower }: { reloader: Reloader; follower: Follower },
): Routes {
  const catalog = new FlowCatalog({ directory, unlisted, runtime, reloader });
  const serving = (name: string): Promise<number | undefined> => {
    // The database's notice may come after the publisher's next request.
    unlisted.changed();
    return follower.serving(name);
  };
  const api = apiRoutes({
    adminToken,
    runtime,
    isRinging: async (id) => calls.outbound.isPending(id),
    publishing: { publisher, serving },
  });
  api.route("/", pageApiRoutes({ catalog, runtime, browser, calls, voice: settings.voiceModel }));
  api.route("/surveys", surveyRoutes(parts.use(new Previewer(clock))));
  api.route("/runs", savedTestRoutes(runtime, filesIn(listings, registry)));
  const dialling = {
    get directory() {
      return directory.forPhones();
    },
    flows: () => [...directory.flows, ...runtime.flows],
    carriers,
    settings,
    calls,
    log,
  };
  api.route("/calls", dialRoutes(dialling));
  const checkDial = (request: DialRequest): void => void orderOf(request, dialling);
  const ready = async (): Promise<void> => {
    if (calls.draining) throw new Error("The server is stopping.");
    await withDeadline(clock, READY_MS, "The database", db.reserved(READY_MS).query("select")).catch(() =>
      Promise.reject(new Error("The database does not answer.")),
    );
  };
  const metrics = metricsRoute(
    monitor.series,
    { runtime, calls, maxCalls: settings.maxCalls },
    settings,
    adminToken,
  );
  return { app: createApp({ carriers, api, metrics, ready, log }), checkDial };
}
