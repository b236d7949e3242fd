import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Server } from "node:http";
import { createInspector, createWebSocketReceiver } from "@statelyai/inspect";
import { createInspectorServer } from "@statelyai/inspect/server";
import { defineFlow } from "ringfence";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { createActor, createMachine } from "xstate";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import { takeAction } from "../../src/membrane/membrane.ts";
import {
  InspectorLink,
  MAX_WAITING,
  PATIENCE_MS,
  RECONNECT_MS,
} from "../../src/server/inspector/inspector-link.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { node } from "../approvals/node.ts";
import { capturedLog } from "../support/live-run.ts";
import { eventually } from "../support/rig.ts";

/** Stately's own relay and receiver. The relay takes no host, so it is held to loopback here. */
async function stately(port = 0) {
  const { listen } = Server.prototype;
  const spy = vi.spyOn(Server.prototype, "listen").mockImplementation(function (at, done) {
    return listen.call(this, at, "127.0.0.1", done);
  });
  const relay = createInspectorServer({ port, autoOpen: false, url: "about:blank" });
  const [http] = spy.mock.contexts;
  spy.mockRestore();
  const sockets = [];
  http.on("connection", (socket) => sockets.push(socket));
  await once(http, "listening");
  const url = `ws://127.0.0.1:${http.address().port}`;
  const events = [];
  createWebSocketReceiver({ server: url }).subscribe((event) => events.push(event));
  await once(http, "upgrade");
  const stop = () => {
    relay.stop();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(stop);
  const of = (type) => events.filter((it) => it.type === `@xstate.${type}`);
  return { url, port: http.address().port, events, of, stop };
}

const logs = ({ logged }, text) => logged.filter((line) => line.includes(text));

test("a bank call reaches Stately's receiver as an actor's events, without its PIN", async () => {
  const { url, events, of } = await stately();
  const it = await node(bank, { env: { INSPECT_URL: url } });
  const call = await it.ring();
  const { run } = call;
  await call.act("CONFIRM");
  await call.act("SUBMIT_ID", { id: "123 456" });
  const pin = {
    id: randomUUID(),
    source: "keypad",
    action: "SUBMIT_PIN",
    params: { pin: "4321" },
    reason: "",
  };
  await takeAction(run, pin, { turn: run.view.turn, correlationId: "" });
  await it.runtime.idle();
  await call.hangUp();
  await eventually(() => of("snapshot").length === 6);

  expect(events.map(({ type }) => type)).toEqual([
    "@xstate.actor",
    ...of("event").flatMap(() => ["@xstate.event", "@xstate.snapshot"]),
  ]);
  expect(new Set(events.map(({ sessionId }) => sessionId))).toEqual(new Set([run.id]));
  expect(of("snapshot").map(({ event, snapshot }) => [event.type, snapshot.value, snapshot.status])).toEqual([
    ["xstate.init", "awaitingId", "active"],
    ["ringfence.refused", "awaitingId", "active"],
    ["SUBMIT_ID", "awaitingPin", "active"],
    ["SUBMIT_PIN", "signingIn", "active"],
    [expect.stringMatching(/^xstate\.done\.actor\./), { signedIn: "selectingAccount" }, "active"],
    ["call.ended", { signedIn: "selectingAccount" }, "stopped"],
  ]);
  expect(of("event")[1].event).toMatchObject({ action: "CONFIRM", reason: "not_allowed_here" });
  expect(of("event")[2].event).toEqual({ type: "SUBMIT_ID", id: "123456" });
  expect(of("snapshot").at(-1).snapshot.context).toEqual(run.snapshot.context);
  expect(JSON.stringify(events).replace(/[\da-f-]{36}|bank [\da-f]{8}/g, "")).not.toContain("4321");

  const theirs = [];
  const actor = createActor(createMachine({ id: "live" }), {
    inspect: createInspector({ send: (event) => theirs.push(event) }).inspect,
  });
  actor.start();
  await eventually(() => theirs.length === 3);
  for (const event of JSON.parse(JSON.stringify(theirs))) {
    const ours = events.find(({ type }) => type === event.type);
    expect([Object.keys(ours).sort(), ours._version]).toEqual([Object.keys(event).sort(), event._version]);
  }
});

test("the definition is one that XState builds, with the states that forms add", async () => {
  const { url, of } = await stately();
  const { run } = await (await node(clinic, { env: { INSPECT_URL: url } })).ring();
  await eventually(() => of("actor").length > 0);
  const machine = createMachine(JSON.parse(of("actor")[0].definition));
  expect([...machine.idMap.keys()]).toEqual([...clinic.machine.idMap.keys()]);
  expect(machine.resolveState(of("actor")[0].snapshot).value).toEqual(run.snapshot.value);
});

test("an inspector that comes back is told of the run again, and of the steps that it missed", async () => {
  const first = await stately();
  const it = await node(bank, { env: { INSPECT_URL: first.url } });
  const call = await it.ring();
  await eventually(() => first.events.length === 3);
  first.stop();
  await eventually(() => logs(it, "is away").length === 1);
  expect((await call.act("SUBMIT_ID", { id: "123456" })).verdict).toEqual({ accepted: true });

  const second = await stately(first.port);
  await it.clock.advance(RECONNECT_MS);
  await eventually(() => second.events.length === 3);
  expect(second.events).toMatchObject([
    { type: "@xstate.actor", sessionId: call.run.id },
    { event: { type: "SUBMIT_ID" } },
    { snapshot: { value: "awaitingPin" } },
  ]);
});

test("a flow whose definition is no JSON is served all the same", async () => {
  const loop = {};
  loop.self = loop;
  const flow = defineFlow({
    name: "loop",
    actions: { GO: {} },
    machine: { initial: "a", states: { a: { on: { GO: { target: "b", meta: { loop } } } }, b: {} } },
  });
  const it = await node(flow, { env: { INSPECT_URL: (await stately()).url } });
  expect((await (await it.ring()).act("GO")).verdict).toEqual({ accepted: true });
  expect(logs(it, "cannot be inspected")).toHaveLength(1);
});

async function linkTo(onConnection) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", onConnection);
  await once(server, "listening");
  const [clock, { log, lines }] = [new FakeClock(), capturedLog()];
  const link = new InspectorLink(`ws://127.0.0.1:${server.address().port}`, clock, log);
  onTestFinished(() => {
    link.close();
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const send = (text) => link.send({ runId: "run", actor: () => "actor", messages: [text] });
  return { clock, logged: lines, send };
}

test("only the latest steps wait for a connection", async () => {
  const got = [];
  const it = await linkTo((socket) => socket.on("message", (data) => got.push(String(data))));
  for (let step = 0; step < MAX_WAITING + 5; step++) it.send(String(step));
  await eventually(() => got.length === MAX_WAITING + 1);
  expect(got.slice(0, 2)).toEqual(["actor", "5"]);
  expect(JSON.parse(logs(it, "has missed")[0]).steps).toBe(5);
});

test("an inspector that stops reading is given up, and little is held for it", async () => {
  let connections = 0;
  const got = [];
  const it = await linkTo((socket) =>
    connections++ === 0 ? socket.pause() : socket.on("message", (data) => got.push(data.length)),
  );
  await eventually(() => logs(it, "Connected").length === 1);
  const megabyte = "x".repeat(1_000_000);
  for (let step = 0; step < 60; step++) {
    it.send(megabyte);
    await new Promise(setImmediate);
  }
  await it.clock.advance(PATIENCE_MS);
  await eventually(() => logs(it, "is away").length === 1);
  await it.clock.advance(RECONNECT_MS);
  await eventually(() => logs(it, "has missed").length === 1 && got.length >= 9);
  expect(got).toHaveLength(9);
});

test("it is off by default, and context is not sent unencrypted beyond loopback", async () => {
  expect((await node(bank)).runtime.services.onStep).toBeUndefined();
  expect(() => readSettings({ INSPECT_URL: "ws://inspector.example" })).toThrow(
    "INSPECT_URL must be a plain wss address",
  );
});
