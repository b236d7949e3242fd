import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "../support/databases.ts";
import { capturedLog } from "../support/live-run.ts";

/** A server's API, as whoever has the token. */
export function client({ url, adminToken }, token = adminToken) {
  const send = async (method, path, body) => {
    const response = await fetch(`${url}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
  const decision = (verb) => (request, note) =>
    send("POST", `/approvals/${request.runId}/${verb}`, { digest: request.digest, note });
  return {
    token,
    send,
    get: (path) => send("GET", path),
    waiting: async () => (await send("GET", "/approvals")).body.approvals,
    approve: decision("approve"),
    deny: decision("deny"),
    /** The same person at another node. */
    at: (server) => client(server, token),
  };
}

export async function addOperator(server, name, permissions) {
  return client(server, (await client(server).send("POST", "/operators", { name, permissions })).body.token);
}

/** A real server with no carrier. Its runs are driven as a keypad would. */
export async function node(flow, { db, clock = new FakeClock(), env = {}, passing = false } = {}) {
  const settings = readSettings({ PORT: "0", ...env });
  const { log, lines } = capturedLog();
  const server = await startServer({ flow, settings, db: db ?? (await newDatabase()), clock, log, passing });
  onTestFinished(() => server.close());
  const { runtime } = server;
  const admin = client(server);

  async function ring() {
    const { run, release } = await runtime.start(flow, {
      carrier: "test",
      callId: randomUUID(),
      from: "",
      to: "",
    });
    const send = (input) =>
      run.record({ id: randomUUID(), source: "keypad", reason: "", correlationId: randomUUID(), ...input });
    const act = (action, params = {}) => send({ kind: "action", action, params, turn: run.view.turn });
    return {
      run,
      act,
      /** Takes the actions in turn, each once the effects of the last are over. */
      async enter(actions) {
        for (const [action, params] of Object.entries(actions)) {
          await act(action, params);
          await runtime.idle();
        }
        return this;
      },
      request: async () => (await admin.get(`/approvals/${run.id}`)).body,
      async hangUp() {
        await send({ kind: "hangup", source: "carrier", cause: "caller_hung_up" });
        release();
      },
    };
  }
  return {
    ...server,
    clock,
    admin,
    logged: lines,
    ring,
    operator: (name, permissions) => addOperator(server, name, permissions),
    stateOf: async (runId) => (await runtime.store.load(runId)).state,
    decisions: async (runId) =>
      (await admin.get(`/runs/${runId}`)).body.journal.filter(({ source }) => source === "operator"),
  };
}

/** The request of a caller of `expenses` who has hung up. */
export async function claim(at, cents = "80", purpose = "a taxi") {
  const call = await (await at.ring()).enter({ CLAIM: { cents, purpose } });
  await call.hangUp();
  return call.request();
}
