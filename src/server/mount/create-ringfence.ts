import type { WebSocketServerLike } from "@hono/node-server";
import type { Hono } from "hono";
import { warmAgents } from "../../agents/readiness.ts";
import type { Listing } from "../../call/directory.ts";
import type { Flow } from "../../core/flow.ts";
import { readPhoneNumber } from "../../core/phone-number.ts";
import { ConfigError } from "../../host/config-error.ts";
import { assemble } from "../assemble.ts";
import { readSettings } from "../settings.ts";
import { warmLocalEngine } from "../warm.ts";
import { mountable } from "./mountable.ts";
import { SharedSockets } from "./shared-sockets.ts";

export interface RingfenceOptions {
  /** One flow may answer every number. Each other needs its own `number`, or `pageOnly` for the console alone. */
  flows: readonly (Flow | { flow: Flow; number?: string; pageOnly?: boolean })[];
  /** By their names as environment variables. Defaults to `process.env`. */
  settings?: Record<string, string | undefined>;
}

export interface Ringfence {
  /** The webhooks, streams, API and console, for `app.route(prefix, ringfence.app)`. */
  app: Hono;
  /** The `websocket` option of `@hono/node-server`. Your own sockets go to `yours`, or else to a plain server. */
  websocket(yours?: WebSocketServerLike): { server: WebSocketServerLike };
  /** Turns unready, lets live calls finish for `DRAIN_SECONDS`, and hands over the rest. Then call `close`. */
  drain(): Promise<void>;
  /** Hangs up on live calls, lets running effects finish, and closes the database. */
  close(): Promise<void>;
}

function listingsOf(flows: RingfenceOptions["flows"]): Listing[] {
  if (!Array.isArray(flows as unknown))
    throw new ConfigError("flows must be a list, as in createRingfence({ flows: [flow] }).");
  return flows.map((given, at) => {
    const { flow, number, pageOnly }: Listing = "flow" in Object(given) ? Object(given) : { flow: given };
    if (Object(flow).kind !== "ringfence.flow")
      throw new ConfigError(`flows[${at}] is not a flow. Give what defineFlow returns.`);
    if (number === undefined) return { flow, pageOnly };
    const dialled = readPhoneNumber(String(number));
    if (dialled) return { flow, number: dialled, pageOnly };
    throw new ConfigError(
      `flows[${at}].number must be a phone number with + and its country code, such as +15555550100.`,
    );
  });
}

/**
 * Ringfence's server, to mount in a Hono app of your own.
 *
 * @example
 * const ringfence = await createRingfence({ flows: [flow] });
 * app.route("/voice", ringfence.app);
 * serve({ fetch: app.fetch, websocket: ringfence.websocket() });
 */
export async function createRingfence(options: RingfenceOptions): Promise<Ringfence> {
  const flow = listingsOf(options?.flows);
  const settings = readSettings({ ...(options.settings ?? process.env), PORT: undefined, HOST: undefined });
  if (!settings.adminToken)
    throw new ConfigError(
      "ADMIN_TOKEN is not set. It opens the console and the API; use a long random text.",
    );

  await using parts = new AsyncDisposableStack();
  const { app, log, start } = await assemble({ flow, settings }, parts);
  const sockets = new SharedSockets();
  let closed = false;
  parts.defer(() => {
    closed = true;
    sockets.terminate();
  });
  const started = await start();
  await warmLocalEngine(started, settings);
  await warmAgents(started.runtime.flows, settings.models);
  const running = parts.move();
  let closing: Promise<void> | undefined;
  return {
    app: mountable(app, { sockets, publicUrl: settings.publicUrl, isClosed: () => closed, log }),
    websocket: (yours) => ({ server: sockets.beside(yours) }),
    drain: started.drain,
    close: () => (closing ??= running.disposeAsync()),
  };
}
