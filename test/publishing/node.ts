import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "../support/databases.ts";
import { capturedLog } from "../support/live-run.ts";
import { act, hangUp } from "../support/runtimes.ts";

/** The API of a running server. A body that is neither text nor bytes is sent as JSON. */
export function apiOf({ url, adminToken }) {
  const request = (path, body, token = adminToken) =>
    fetch(`${url}/api${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  const api = async (path, body = undefined, token = undefined) => {
    const response = await request(path, body, token);
    return { code: response.status, ...(await response.json()) };
  };
  return { request, api, publish: (document, token = undefined) => api("/flows", document, token) };
}

/** A real server on a fake clock, whose runs are driven with no call. */
export async function node(flow, { db: given, ...options } = {}) {
  const db = given ?? (await newDatabase());
  const clock = options.clock ?? new FakeClock();
  const { log, lines } = capturedLog();
  const server = await startServer({
    flow,
    settings: readSettings({ PORT: "0" }),
    db,
    clock,
    log,
    ...options,
  });
  onTestFinished(() => server.close());
  const { runtime, directory } = server;
  const routes = apiOf(server);
  return {
    ...routes,
    server,
    db,
    clock,
    logged: lines,
    serving: () => directory.flows[0].version,
    stored: async () => (await routes.api("/flows")).flows.map((it) => [it.version, it.publishedBy]),
    operator: async (name, ...permissions) => (await routes.api("/operators", { name, permissions })).token,
    /** A new call's run after these actions, each a name or `[name, params]`. */
    async run(actions, { stays = false, from = "+15555550142" } = {}) {
      await clock.advance(1);
      const call = { carrier: "test", callId: randomUUID(), from, to: "" };
      const { run, release } = await runtime.start(directory.flows[0], call);
      for (const action of actions) await act(run, ...[action].flat());
      if (!stays) await hangUp(run);
      release();
      return run.id;
    },
  };
}
