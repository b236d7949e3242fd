import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { MAX_RETURNS } from "../../src/carriers/dialect.ts";
import { MAX_MALFORMED_FRAMES } from "../../src/carriers/media-stream.ts";
import { SOCKET_LAG_MS } from "../../src/carriers/telnyx/streams.ts";
import { CARRIERS, eventually } from "../support/rig.ts";
import { bench, DESK, OURS, swallowed, transfer } from "./bench.ts";

const isLoss = ({ url, body }) => url.includes("/resume") || body.includes("streaming.stopped");

describe.each(CARRIERS)("%s", (name) => {
  test("a number that no flow answers is rejected unanswered, and the log says why", async () => {
    const it = await bench(name);
    it.switchboard.served = false;
    await expect(it.incoming()).rejects.toThrow(/reject.*rejected/i);
    expect([it.switchboard.asked, it.switchboard.connections]).toEqual([OURS, []]);
    expect(it.logged.join()).toMatch(/no flow answers/);
    await it.expectClean();
  });

  test("a dropped stream comes back as a new line for the same call, a bounded number of times", async () => {
    const it = await bench(name);
    const { phone, line } = await it.incoming();
    for (let drop = 1; drop <= MAX_RETURNS; drop++) {
      phone.dropStream();
      const heard = await it.connection(drop);
      it.switchboard.connections[drop - 1].line.close();
      expect(heard.line.details).toEqual(line.details);
      await it.expectTalking(phone, heard);
    }
    phone.dropStream();
    await phone.ended;
    await eventually(() => it.switchboard.connections.at(-1).ends.length > 0);
    expect(it.switchboard.connections.flatMap(({ ends }) => ends)).toEqual([
      ...Array(MAX_RETURNS).fill(["stream_lost", true]),
      ["stream_lost", false],
    ]);
    await it.expectClean();
  });

  test("a stream that cannot be opened again ends the call", async () => {
    const it = await bench(name);
    const { phone } = await it.incoming({ neverReconnect: true });
    phone.dropStream();
    await phone.ended;
    expect([phone.streams, phone.endedBy]).toEqual([1, "server"]);
    await it.expectClean();
  });

  test("a call that is no longer held is hung up when its stream drops", async () => {
    const it = await bench(name);
    const { phone } = await it.incoming();
    it.switchboard.held.clear();
    phone.dropStream();
    await phone.ended;
    expect(phone.streams).toBe(1);
    await it.expectClean();
  });

  test("a lost line cannot transfer, but can still hang up", async () => {
    const it = await bench(name);
    const { phone, line, heard } = await it.incoming();
    it.faults.webhook = (webhook) => (isLoss(webhook) ? swallowed() : undefined);
    phone.dropStream();
    await eventually(() => heard.ends.length > 0);
    expect(await transfer(line, DESK, 20_000)).toBe("failed");
    await line.hangUp();
    expect(phone.status).toBe("completed");
    await it.expectClean();
  });

  test("when the webhook knows of a loss that our socket does not, the old line ends first", async () => {
    const it = await bench(name);
    const offer = await it.carrier.offer({ ...it.address, omitSilence: true });
    // This socket stands for one whose far end has vanished: it stays open when the call's stream drops.
    const halfOpen = await offer.probe();
    const old = await it.connection(0);
    const { connect } = it.switchboard;
    it.switchboard.connect = (line) => {
      if (old.ends.length > 0) return connect.call(it.switchboard, line);
      return void line.close();
    };
    const phone = await offer.connect();
    if (name === "telnyx") {
      await eventually(async () => {
        await it.clock.advance(SOCKET_LAG_MS);
        return old.ends.length > 0;
      });
    }
    await halfOpen.closed;
    await it.expectTalking(phone, await it.connection(1));
    expect(old.ends).toEqual([["stream_lost", true]]);
    await it.expectClean();
  });

  test("late news of an earlier stream's loss does not harm its successor", async () => {
    const it = await bench(name);
    const { phone } = await it.incoming();
    const losses = [];
    it.faults.webhook = (webhook) => void (isLoss(webhook) && losses.push(webhook));
    phone.dropStream();
    const heard = await it.connection(1);
    await losses[0].deliver();
    await it.expectClean();
    await it.clock.advance(SOCKET_LAG_MS);
    await it.expectTalking(phone, heard);
    expect([heard.ends, phone.streams]).toEqual([[], 2]);
  });

  test("a stream that we close for bad frames does not return", async () => {
    const it = await bench(name);
    const { phone, heard } = await it.incoming();
    for (let count = 0; count < MAX_MALFORMED_FRAMES; count++) phone.sendRaw("{");
    await phone.ended;
    expect([heard.ends, heard.losses, phone.streams]).toEqual([[["stream_lost", false]], 0, 1]);
  });

  test("an error frame and a repeated start each mean that audio was lost", async () => {
    const it = await bench(name);
    const { phone, heard } = await it.incoming();
    phone.sendRaw('{"event":"error","payload":{"code":100005,"title":"rate_limit_reached"}}');
    phone.sendRaw('{"event":"start"}');
    await eventually(() => heard.losses === 2);
    expect([heard.ends, it.switchboard.connections.length]).toEqual([[], 1]);
  });
});

test("the browser's line cannot transfer, and its stream never returns", async () => {
  const it = await bench("twilio");
  const origin = it.address.serverUrl;
  const page = new WebSocket(origin.replace("http", "ws") + it.browser.ticket().streamPath, { origin });
  await once(page, "open");
  page.send('{"event":"start"}');
  const heard = await it.connection(0);
  expect(await transfer(heard.line, DESK, 20_000)).toBe("failed");
  page.terminate();
  await eventually(() => heard.ends.length > 0);
  expect(heard.ends).toEqual([["stream_lost", false]]);
});

describe("a telnyx webhook", () => {
  const isAnswer = ({ path }) => path.endsWith("/answer");

  test("is not acknowledged until its command has been taken", async () => {
    const it = await bench("telnyx");
    const order = [];
    it.faults.webhook = async ({ body, deliver }) => {
      it.faults.webhook = () => undefined;
      const reply = await deliver();
      order.push(JSON.parse(body).data.event_type);
      return reply;
    };
    it.faults.rest = async (request) => {
      const reply = await request.forward();
      if (isAnswer(request)) order.push("answer");
      return reply;
    };
    await it.incoming();
    expect(order).toEqual(["answer", "call.initiated"]);
  });

  test("whose command failed gets a 503, and is acted on when it comes again", async () => {
    const it = await bench("telnyx");
    const statuses = [];
    it.faults.rest = () => (statuses.length === 0 ? Response.json({}, { status: 401 }) : undefined);
    it.faults.webhook = async ({ deliver }) => {
      it.faults.webhook = () => undefined;
      for (let tries = 0; tries < 3; tries++) statuses.push((await deliver()).status);
      return new Response();
    };
    await it.incoming();
    expect([statuses, it.carrier.requests.filter(isAnswer).length]).toEqual([[503, 200, 200], 1]);
  });

  test("that finds a new stream refused leaves the call to its grace", async () => {
    const it = await bench("telnyx");
    const { phone } = await it.incoming();
    it.faults.rest = ({ path }) =>
      path.endsWith("streaming_start") ? Response.json({}, { status: 422 }) : undefined;
    phone.dropStream();
    await eventually(() => it.logged.join().includes("refused a new stream"));
    await it.expectClean();
    expect(phone.status).toBe("in-progress");
  });
});
