import { resolveModel } from "../agents/model.ts";
import { permissionsIn } from "../core/approval.ts";
import type { Flow } from "../core/flow.ts";
import { systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Member } from "../runtime/follow-run.ts";
import { type RunningServer, startServer } from "../server/server.ts";
import { type Environment, readSettings } from "../server/settings.ts";
import { openDatabase } from "../store/open-database.ts";

export interface RunServer extends Pick<RunningServer, "runtime" | "recovery">, AsyncDisposable {
  /** What an operator must do, in lines for the terminal. */
  howToDecide(run: Member): string[];
}

const ANY_PORT = { host: "127.0.0.1", port: 0 };

/**
 * The server behind `ringfence run`. This process locks the embedded database, so an operator can reach a run only
 * through it. For a flow with approvals, it listens where the other commands look for one, if that port is free.
 */
export async function startRunServer(
  flow: Flow,
  environment: Environment,
  stopping: boolean,
): Promise<RunServer> {
  // It answers no calls, so a carrier's settings are no concern of its.
  const own = Object.entries(environment).filter(([name]) => !/^(TWILIO|TELNYX)_/.test(name));
  const settings = readSettings({ LOG_LEVEL: "error", ...Object.fromEntries(own) });
  const asks = [flow, ...flow.children]
    .flatMap(({ effects }) => [...effects.values()])
    .some((it) => "asks" in it && it.asks === "default_model");
  if (asks && !stopping) resolveModel(settings.models);
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await openDatabase(settings.storage, systemClock), (it) => it.close());
  const start = (where: object): Promise<RunningServer> =>
    startServer({ flow, db, passing: true, settings: { ...settings, ...where } });
  const decided = [flow, ...flow.children].some((it) => permissionsIn(it).length > 0);
  const starting = start(decided ? {} : ANY_PORT).catch((error: unknown) => {
    if (error instanceof ConfigError && /^PORT \d+ is in use/.test(error.message)) return start({ port: 0 });
    throw error;
  });
  const { runtime, recovery, url, adminToken } = parts.adopt(await starting, (it) => it.close());
  const { port } = new URL(url);
  const at = port === String(settings.port) ? "" : `PORT=${port} `;
  // A token that the operator chose stays out of the terminal and whatever records it.
  const admin = settings.adminToken ? "" : `ADMIN_TOKEN=${adminToken} `;
  const opened = parts.move();
  return {
    runtime,
    recovery,
    howToDecide: ({ id, snapshot }) => [
      `In another terminal: ${at}OPERATOR_TOKEN=YOURS ringfence approve ${id} (or deny)`,
      `To get a token:      ${at}${admin}ringfence operators add NAME --can ${snapshot.approval?.permission}`,
      `Or sign in with it:  ${url}/`,
    ],
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
}
