import { Hono } from "hono";
import { SimulatedTelnyx, SimulatedTwilio } from "ringfence/testing";
import { expect, onTestFinished } from "vitest";
import { browserCarrier } from "../../src/carriers/browser/browser.ts";
import { telnyxCarrier } from "../../src/carriers/telnyx/telnyx.ts";
import { twilioCarrier } from "../../src/carriers/twilio/twilio.ts";
import { createApp } from "../../src/server/app.ts";
import { listen } from "../../src/server/listen.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { capturedLog } from "../support/live-run.ts";
import { eventually, PUBLIC_URL, tone } from "../support/rig.ts";

export const OURS = "+15555550100";
export const CUSTOMER = "+15555550123";
export const DESK = "+15555550188";

/** Records what it is told. It holds a call until that has ended with no hope of a return. */
class RecordingSwitchboard {
  hasRoom = true;
  served = true;
  held = new Set();
  connections = [];
  hangUps = [];
  misses = [];
  verdicts = [];

  serves(to) {
    this.asked = to;
    return this.served;
  }

  async transferEnded() {}

  async streamEnded(_, callId) {
    return this.held.has(callId) ? "wanted" : "over";
  }

  connect(line) {
    const { callId } = line.details;
    const heard = { line, frames: 0, keys: "", marks: [], losses: 0, ends: [] };
    this.connections.push(heard);
    this.held.add(callId);
    return {
      audio: () => heard.frames++,
      key: (key) => {
        heard.keys += key;
      },
      text: () => {},
      mark: (name) => heard.marks.push(name),
      audioLost: () => heard.losses++,
      ended: (cause, mayReturn = false) => {
        heard.ends.push([cause, mayReturn]);
        if (!mayReturn) this.held.delete(callId);
      },
    };
  }

  callerHungUp(_, callId) {
    this.hangUps.push(callId);
    this.held.delete(callId);
  }

  unanswered(dialId, cause) {
    this.misses.push([dialId, cause]);
  }

  answeredBy(dialId, verdict) {
    this.verdicts.push([dialId, verdict]);
  }
}

/** The clock as the carrier's client sees it, so that its timers can be told from the simulation's. */
function counting(clock) {
  const timers = new Set();
  return {
    timers,
    now: () => clock.now(),
    after(ms, callback) {
      const cancel = clock.after(ms, () => timers.delete(cancel) && callback());
      timers.add(cancel);
      return () => timers.delete(cancel) && cancel();
    },
  };
}

/**
 * One carrier's client between its simulation and a recording switchboard. A test can stand in for the
 * vendor's API with `faults.rest`, and for the server with `faults.webhook`: either may give a response.
 */
export async function bench(name, { env = {}, ...delivery } = {}) {
  const clock = new FakeClock();
  const carrier = await (name === "twilio" ? SimulatedTwilio : SimulatedTelnyx).start({ clock });
  const faults = { rest: () => undefined, webhook: () => undefined };
  const apiSetting = `${name.toUpperCase()}_API_URL`;

  const relay = new Hono().all("*", async (c) => {
    const { pathname, search } = new URL(c.req.url);
    const { method } = c.req;
    const body = await c.req.text();
    const headers = {
      authorization: c.req.header("authorization"),
      ...(body && { "content-type": c.req.header("content-type") }),
    };
    const forward = async () => {
      const url = new URL(pathname + search, carrier.settings[apiSetting]);
      const reply = await fetch(url, { method, headers, ...(body && { body }) });
      return Response.json(await reply.json(), { status: reply.status });
    };
    return (await faults.rest({ method, path: pathname + search, body, forward })) ?? forward();
  });
  const api = await listen(relay, "127.0.0.1", 0);

  const { log, lines: logged } = capturedLog();
  const switchboard = new RecordingSwitchboard();
  const services = { switchboard, clock: counting(clock), log };
  const settings = readSettings({ PUBLIC_URL, ...carrier.settings, [apiSetting]: api.url, ...env });
  const client = (name === "twilio" ? twilioCarrier : telnyxCarrier)(settings[name], PUBLIC_URL, services);
  const browser = browserCarrier("secret", undefined, services);
  const app = new Hono()
    .post("*", async (c, next) => {
      const { headers } = c.req.raw;
      const body = await c.req.raw.clone().text();
      const deliver = (url = c.req.url) => app.request(url, { method: "POST", headers, body });
      return (await faults.webhook({ url: c.req.url, body, deliver })) ?? next();
    })
    .route(
      "/",
      createApp({
        carriers: [client, browser],
        api: new Hono(),
        metrics: new Hono(),
        ready: async () => {},
        log,
      }),
    );
  const server = await listen(app, "127.0.0.1", 0);
  onTestFinished(() => Promise.all([carrier.close(), server.close(), api.close()]));
  const address = { serverUrl: server.url, publicUrl: PUBLIC_URL, ...delivery };
  carrier.connectTo(address);

  async function connection(index) {
    await eventually(() => switchboard.connections.length > index);
    return switchboard.connections[index];
  }

  return {
    clock,
    carrier,
    switchboard,
    faults,
    logged,
    address,
    browser,
    connection,
    dialler: client.dialler,
    timers: services.clock.timers,
    async incoming(options) {
      const index = switchboard.connections.length;
      const phone = await carrier.dial({
        ...address,
        from: CUSTOMER,
        to: OURS,
        omitSilence: true,
        ...options,
      });
      const heard = await connection(index);
      // A request that is still open would time out when a test moves the clock.
      await eventually(() => services.clock.timers.size === 0);
      return { phone, heard, line: heard.line };
    },
    async place(changes) {
      const dial = { id: "dial-1", to: CUSTOMER, from: OURS, ringMs: 30_000, detectVoicemail: false };
      const { callId } = await client.dialler.dial({ ...dial, ...changes });
      return { callId, leg: await carrier.ringing() };
    },
    /** Audio passes both ways between the phone and the listener. */
    async expectTalking(phone, heard) {
      const [frames, playedMs, mark] = [heard.frames, phone.playedMs, `mark-${heard.marks.length}`];
      heard.line.play(tone(40));
      heard.line.mark(mark);
      await eventually(() => phone.marks.some((it) => it.name === mark));
      await Promise.all([phone.speak(tone(40)), clock.advance(100)]);
      await eventually(() => heard.frames > frames && heard.marks.includes(mark));
      expect(phone.playedMs).toBe(playedMs + 40);
    },
    async expectClean() {
      await eventually(() => services.clock.timers.size === 0);
      expect(carrier.violations).toEqual([]);
      expect(logged.join()).not.toMatch(/555555/);
    },
  };
}

/** What a webhook gets when the server is never to see it. */
export const swallowed = () =>
  new Response("<Response><Pause length='600'/></Response>", { headers: { "content-type": "text/xml" } });

let transfers = 0;
export const transfer = (line, to, ringMs) =>
  line.transfer({ key: `${++transfers}:transfer`, to, ringMs, rung: false });
