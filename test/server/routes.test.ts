import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import verify from "../../machines/verify/flow.ts";
import { START_DEADLINE_MS } from "../../src/carriers/media-stream.ts";
import { MAX_BODY_BYTES } from "../../src/server/app.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { rig } from "../support/rig.ts";

const api = ({ server }, path, init = {}) =>
  fetch(`${server.url}/api${path}`, { headers: { authorization: `Bearer ${server.adminToken}` }, ...init });

test("the API needs the token, even on loopback", async () => {
  const it = await rig(verify);
  for (const [method, path] of [
    ["GET", "/runs"],
    ["GET", "/flow"],
    ["POST", "/browser-calls"],
    ["GET", "/other"],
  ]) {
    for (const headers of [{}, { authorization: "Bearer " }, { authorization: "Bearer wrong" }]) {
      expect((await api(it, path, { method, headers })).status).toBe(401);
    }
  }
});

test("the API lists runs and shows a journal", async () => {
  const it = await rig(verify);
  await (await it.answered()).keyIn("6789#");
  const { runs } = await (await api(it, "/runs")).json();
  expect(runs).toMatchObject([
    { flow: "verify", state: "verified", status: "active", call: { carrier: "twilio" } },
  ]);
  const { journal } = await (await api(it, `/runs/${runs[0].id}`)).json();
  expect(journal.at(-1)).toMatchObject({
    seq: 3,
    at: expect.stringMatching(/^2030-01-01T00:00:/),
    source: "keypad",
    reason: "The caller keyed it in.",
    input: { action: "VERIFY", params: { id: "6789" } },
    verdict: { accepted: true },
    stateBefore: "awaitingVerification",
    stateAfter: "verified",
  });
  const statuses = await Promise.all(
    [`/runs/${randomUUID()}`, "/runs/'--", "/runs?limit=0", "/runs?before=x"].map(
      async (path) => (await api(it, path)).status,
    ),
  );
  expect(statuses).toEqual([404, 404, 400, 400]);
});

test("the browser stream needs this server's origin and a ticket, and then a start frame in time", async () => {
  const it = await rig(verify);
  const { streamPath } = await (await api(it, "/browser-calls", { method: "POST" })).json();
  const open = async (path, origin) => {
    const socket = new WebSocket(it.server.url.replace("http", "ws") + path, { origin });
    await once(socket, "open");
    return socket;
  };
  await expect(open(streamPath, "https://elsewhere.example")).rejects.toThrow(/403/);
  await expect(open(streamPath, undefined)).rejects.toThrow(/403/);
  await expect(open(streamPath.replace("call=", "call=x"), it.server.url)).rejects.toThrow(/403/);

  const closed = once(await open(streamPath, it.server.url), "close");
  await it.clock.advance(START_DEADLINE_MS);
  expect((await closed)[0]).toBe(1008);
});

test("an oversized body is refused before it is read", async () => {
  const it = await rig(verify);
  expect(
    (await fetch(`${it.server.url}/twilio/voice`, { method: "POST", body: "x".repeat(MAX_BODY_BYTES + 1) }))
      .status,
  ).toBe(413);
});

test("it is alive, but not ready, while the database is away", async () => {
  const it = await rig(verify);
  const statuses = () =>
    Promise.all(["/healthz", "/readyz"].map(async (path) => (await fetch(it.server.url + path)).status));
  expect(await statuses()).toEqual([200, 200]);
  vi.spyOn(it.db, "reserved").mockReturnValueOnce({ query: () => Promise.reject(new Error("Away")) });
  expect(await statuses()).toEqual([200, 503]);
});

test("a port that is taken is named", async () => {
  const it = await rig(verify);
  const settings = readSettings({ PORT: new URL(it.server.url).port });
  await expect(startServer({ flow: verify, settings, db: it.db })).rejects.toThrow(/^PORT \d+ is in use/);
});

test("closing the server hangs up on a live call, journals why, and leaves no timer", async () => {
  const it = await rig(verify, "telnyx");
  const call = await it.answered();
  await it.server.close();
  expect([call.phone.status, (await call.journal()).at(-1).input.cause]).toEqual([
    "completed",
    "server_stopped",
  ]);
  await it.openai.close();
  await expect.poll(() => it.clock.pending, { timeout: 20_000 }).toBe(0);
});
