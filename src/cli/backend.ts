import { randomUUID } from "node:crypto";
import { pino } from "pino";
import type { Flow } from "../core/flow.ts";
import { systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { Runtime } from "../runtime/runtime.ts";
import { apiRoutes } from "../server/api.ts";
import { localUrl } from "../server/listen.ts";
import { readSettings, type Settings } from "../server/settings.ts";
import { migrate } from "../store/migrate.ts";
import { openDatabase } from "../store/open-database.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow } from "./load-flow.ts";
import { type Api, apiAt, apiThrough, isUp } from "./server-api.ts";

/** The API, for a command: that of the server on `HOST` and `PORT`, or else the same routes in this process. */
export interface Backend extends AsyncDisposable {
  api: Api;
  /** Call it before a request that steps a run. A server has its own flows, and ignores it. */
  serve(nameOrPath: string): Promise<void>;
}

/** `token` is an operator's. Without one, the command acts with `ADMIN_TOKEN`. */
export async function openBackend(token?: string): Promise<Backend> {
  const settings = readSettings({ LOG_LEVEL: "warn", ...loadEnvironment() });
  const url = localUrl(settings.host, settings.port);
  if (settings.port === 0 || !(await isUp(url))) return ownBackend(settings, token);
  const bearer = token ?? settings.adminToken;
  if (bearer)
    return { api: apiAt(url, bearer), serve: async () => {}, [Symbol.asyncDispose]: async () => {} };
  throw new ConfigError(
    `A server is running at ${url}. Set ADMIN_TOKEN to the token in the link that it printed.`,
  );
}

async function ownBackend(settings: Settings, token: string | undefined): Promise<Backend> {
  const log = pino({ level: settings.logLevel, base: null }, process.stderr);
  const adminToken = randomUUID();
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await openDatabase(settings.storage, systemClock), (it) => it.close());
  await migrate(db);
  let runtime = await Runtime.open(db, [], systemClock, log);
  parts.defer(() => runtime.close());
  const send = async (path: string, init: RequestInit): Promise<Response> =>
    apiRoutes({ adminToken, runtime, isRinging: async () => false }).request(path, init);
  const opened = parts.move();
  return {
    api: apiThrough(send, "The database", token ?? adminToken),
    async serve(nameOrPath) {
      const flow: Flow = await loadFlow(nameOrPath);
      await migrate(db, flow);
      await runtime.close();
      runtime = await Runtime.open(db, [flow], systemClock, log);
    },
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
}
