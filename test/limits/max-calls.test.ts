import { describe, expect, test } from "vitest";
import { Doorman, LOOP } from "../../src/call/doorman.ts";
import { STAGE_MS } from "../../src/carriers/telnyx/overflow.ts";
import { PLAIN_ENGLISH } from "../../src/core/language.ts";
import { SPANISH_LINES, STOCK_LINES } from "../../src/core/stock-lines.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { bench, DESK } from "../carriers/bench.ts";
import { openStream } from "../catalog/page.ts";
import { PATIENT, shop } from "../faults/shop.ts";
import { scrape } from "../monitoring/scrape.ts";
import { cluster } from "../support/cluster.ts";
import { CARRIERS, eventually, rig } from "../support/rig.ts";

const APOLOGY = [{ text: STOCK_LINES.busy, language: "en-US" }];
const QUIET = { omitSilence: true };
const SPEAKING_MS = 10_000;

const sent = (it, phone, action) =>
  it.carrier.requests.filter(({ path }) => path.endsWith(`${phone.id}/actions/${action}`));

/** What the carrier says before the server hangs up. */
async function farewell(it, phone) {
  if (it.carrier.name === "telnyx") {
    await eventually(() => sent(it, phone, "speak").length > 0);
    // In one jump, the clock would pass the deadline of a request that is still open.
    const until = it.clock.now() + SPEAKING_MS;
    while (phone.announcements.length === 0 && it.clock.now() < until) await it.clock.advance(100);
  }
  await phone.ended;
  expect(phone.endedBy).toBe("server");
  return phone.announcements;
}

async function full(carrier, env = {}, flow = shop(PATIENT), start = rig) {
  const it = await start(flow, carrier, { MAX_CALLS: "1", ...env });
  const turnedAway = [];
  it.server.calls.on("turned_away", ({ callId }) => turnedAway.push(callId));
  const early = await it.carrier.offer({ ...it.address, ...QUIET });
  const live = await it.answered(QUIET);
  let callers = 0;
  const ring = (options) =>
    it.carrier.ring({ ...it.address, ...QUIET, from: `+1202555014${callers++}`, ...options });
  return Object.assign(it, { early, live, ring, turnedAway });
}

async function expectUntouched(it) {
  const used = it.openai.sessions.filter(({ received }) => received.length > 0);
  expect([(await it.runs()).length, used.length, it.server.calls.count]).toEqual([1, 1, 1]);
  await it.live.keyIn("4711#");
  expect(it.live.state).toBe("chosen");
  it.expectNoViolations();
}

describe.each(CARRIERS)("on %s, past MAX_CALLS", (carrier) => {
  test("a caller hears an apology, even if there was room at their webhook, and the live call goes on", async () => {
    const it = await full(carrier);
    const phone = await it.ring({ repeatWebhook: true });
    expect([await farewell(it, phone), phone.streams]).toEqual([APOLOGY, 0]);
    const raced = await it.early.connect();
    expect(await farewell(it, raced)).toEqual(APOLOGY);
    expect(it.turnedAway).toEqual([phone.id, raced.id]);
    await expectUntouched(it);

    await it.live.phone.hangUp();
    await it.live.over();
    expect((await it.answered()).state).toBe("choosing");
  });

  test("of a burst that is answered before any stream starts, just so many get a run", async () => {
    const it = await rig(shop(PATIENT), carrier, { MAX_CALLS: "2" });
    const offers = await Promise.all(
      Array.from({ length: 6 }, () => it.carrier.offer({ ...it.address, ...QUIET })),
    );
    const turnedAway = [];
    it.server.calls.on("turned_away", ({ callId }) => turnedAway.push(callId));
    const phones = await Promise.all(offers.map((offer) => offer.connect()));
    await eventually(() => turnedAway.length === 4);
    const taken = phones.filter(({ id }) => !turnedAway.includes(id));
    for (const phone of taken) await it.follow(phone).quiet();
    for (const phone of phones)
      if (!taken.includes(phone)) expect(await farewell(it, phone)).toEqual(APOLOGY);
    // A connection is opened at each webhook, but only a call that gets a run uses one.
    const used = it.openai.sessions.filter(({ received }) => received.length > 0);
    expect([(await it.runs()).length, used.length, it.server.calls.count]).toEqual([2, 2, 2]);
    it.expectNoViolations();
  });

  test("a caller whose first stream never opened, and whose second finds no room, hears the apology", async () => {
    const it = await full(carrier, {}, shop(PATIENT), cluster);
    const [taken, free] = it.nodes;
    let streams = 0;
    it.steer((head) => {
      if (head.startsWith("GET")) return streams++ === 0 ? undefined : taken;
      return free;
    });
    const phone = await it.ring();
    expect([await farewell(it, phone), streams]).toEqual([APOLOGY, 2]);
    expect([(await it.runs()).length, taken.server.calls.count]).toEqual([1, 1]);
  });

  test("the apology is the flow's own, in its language, and stays text", async () => {
    const text = `${SPANISH_LINES.busy} <Hangup/> & "más" 📞`;
    const it = await full(carrier, {}, shop({ ...PATIENT, locale: "es", lines: { busy: text } }));
    expect(await farewell(it, await it.ring())).toEqual([{ text, language: "es-US" }]);
    it.expectNoViolations();
  });

  test("the overflow number rings, and the apology is for when it does not answer", async () => {
    const it = await full(carrier, { OVERFLOW_NUMBER: DESK });
    const talker = await it.ring({ repeatWebhook: true });
    const desk = await it.carrier.ringing();
    await desk.answer();
    await it.clock.advance(2 * STAGE_MS);
    expect([desk.to, desk.status, talker.status]).toEqual([DESK, "in-progress", "in-progress"]);
    await desk.hangUp();
    await talker.ended;
    expect(talker.announcements).toEqual([]);

    for (const miss of ["busy", "fail"]) {
      const phone = await it.ring({ reverseWebhooks: true });
      await (await it.carrier.ringing())[miss]();
      expect(await farewell(it, phone)).toEqual(APOLOGY);
    }

    const leaver = await it.ring();
    const unwanted = await it.carrier.ringing();
    await leaver.hangUp();
    await eventually(() => unwanted.status === "canceled");

    // It is one of our own numbers, and this call is the overflow's.
    expect(await farewell(it, await it.ring({ to: DESK }))).toEqual(APOLOGY);
    const { by } = await scrape(it.server);
    expect(by("calls_turned_away_total", "carrier", "outcome")).toMatchObject({
      [`${carrier} overflow`]: 4,
      [`${carrier} refused`]: 1,
    });
    await expectUntouched(it);
  });

  test("a caller whose stream found no room is sent on too, to a SIP address that rings for 20 s", async () => {
    const it = await full(carrier, { OVERFLOW_NUMBER: "sip:desk@example.com" });
    const phone = await it.early.connect();
    const desk = await it.carrier.ringing();
    await phone.streamClosed;
    await it.clock.advance(19_999);
    expect([desk.to, desk.status]).toEqual(["sip:desk@example.com", "ringing"]);
    await it.clock.advance(1);
    expect(await farewell(it, phone)).toEqual(APOLOGY);
    await expectUntouched(it);
  });

  test("another node finishes the job, although it has room and is draining", async () => {
    const it = await full(carrier, { OVERFLOW_NUMBER: DESK }, shop(PATIENT), cluster);
    const phone = await it.ring();
    const desk = await it.carrier.ringing();
    await it.nodes[1].server.drain();
    it.steer(it.nodes[1]);
    await desk.busy();
    expect([await farewell(it, phone), phone.streams]).toEqual([APOLOGY, 0]);
    it.expectNoViolations();
  });
});

test("the console is told why, if the server has filled up since its ticket", async () => {
  const it = await rig(shop(), "twilio", { MAX_CALLS: "1", OVERFLOW_NUMBER: DESK });
  const headers = { authorization: `Bearer ${it.server.adminToken}` };
  const ticket = await fetch(`${it.server.url}/api/browser-calls`, { method: "POST", headers });
  await it.answered();
  const page = await openStream(it.server, (await ticket.json()).streamPath);
  const frames = [];
  page.on("message", (data) => frames.push(JSON.parse(data))).send('{"event":"start"}');
  await eventually(() => page.readyState === page.CLOSED);
  expect(frames).toEqual([{ event: "show", show: { type: "ended", cause: "max_calls" } }]);
});

test("one caller id is sent to the overflow number only so often, which ends a loop", async () => {
  const clock = new FakeClock();
  const doorman = new Doorman(DESK, clock);
  const ring = (callId, from = "+12025550123") =>
    doorman.decide({ carrier: "twilio", callId, from, to: "+12025550100" }, PLAIN_ENGLISH).refusal.overflow;
  for (let hop = 0; hop < LOOP.times; hop++) expect(ring(`hop-${hop}`)).toBe(DESK);
  await clock.advance(LOOP.withinMs - 1);
  expect([ring("once more"), ring("hop-0"), ring("other", "+12025550124")]).toEqual([undefined, DESK, DESK]);
  await clock.advance(1);
  expect(ring("later")).toBe(DESK);
});

describe("telnyx leaves nobody on a silent line", () => {
  async function refusing(overflow, setUp) {
    const it = await bench("telnyx");
    const turnAway = () => ({ text: STOCK_LINES.busy, locale: "en", overflow });
    Object.assign(it.switchboard, { hasRoom: false, turnAway });
    setUp(it.faults);
    return { it, phone: await it.carrier.ring(it.address) };
  }
  const refuse = (action) => (faults) => {
    faults.rest = ({ path }) => (path.endsWith(action) ? Response.json({}, { status: 403 }) : undefined);
  };
  const lose = (pattern) => (faults) => {
    faults.webhook = ({ body }) => (pattern.test(body) ? new Response() : undefined);
  };

  test("when it refuses the transfer", async () => {
    const { it, phone } = await refusing(DESK, refuse("/transfer"));
    expect(await farewell(it, phone)).toEqual(APOLOGY);
    await it.expectClean();
  });

  test("when it refuses to speak", async () => {
    const { it, phone } = await refusing(undefined, refuse("/speak"));
    await phone.ended;
    await it.expectClean();
  });

  test("when the end of the words is never reported", async () => {
    const { it, phone } = await refusing(undefined, lose(/speak\.ended/));
    await eventually(() => sent(it, phone, "speak").length > 0 && it.timers.size === 1);
    await it.clock.advance(STAGE_MS - 1);
    expect([phone.status, phone.announcements]).toEqual(["in-progress", APOLOGY]);
    await it.clock.advance(1);
    await phone.ended;
    await it.expectClean();
  });

  test("when nothing is reported of the overflow number", async () => {
    const { it, phone } = await refusing(DESK, lose(/15555550188/));
    await (await it.carrier.ringing()).busy();
    await eventually(() => it.timers.size === 1);
    await it.clock.advance(STAGE_MS);
    expect(await farewell(it, phone)).toEqual(APOLOGY);
    await it.expectClean();
  });
});
