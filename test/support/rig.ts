import { RealtimeEmulator, SimulatedTelnyx, SimulatedTwilio } from "ringfence/testing";
import { expect, onTestFinished, vi } from "vitest";
import { encodeMulaw } from "../../src/audio/g711.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { findRuns } from "../../src/store/run-search.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { lostToVoiceDetection } from "../../src/testing/realtime/races.ts";
import { newDatabase } from "./databases.ts";
import { capturedLog } from "./live-run.ts";

export const CARRIERS = ["twilio", "telnyx"];
export const PUBLIC_URL = "https://ringfence.example";

export const tone = (ms, hz = 440) =>
  encodeMulaw(
    Float32Array.from({ length: ms * 8 }, (_, at) => 0.4 * Math.sin((2 * Math.PI * hz * at) / 8000)),
  );
export const silence = (ms) => new Uint8Array(ms * 8).fill(0xff);
export const act = (action, params) => ({ call: "take_action", args: { action, params } });

/** For what crosses a real socket, and so cannot be reached by moving the fake clock. */
export const eventually = (condition) => vi.waitUntil(condition, { interval: 2, timeout: 20_000 });

/** The emulator's own settings differ. */
const AS_IN_SERVICE = { OPENAI_EARLY_REPLIES: "on" };
/** In a script, for a reply that voice detection starts and the call cancels. */
export const UNWANTED = [{ hold: new Promise(() => {}) }];

async function oneServer({ environment, ...options }) {
  const server = await startServer({ ...options, settings: readSettings(environment) });
  onTestFinished(async () => {
    // A failed test can leave an effect open, and the wait for it runs on the fake clock.
    const giveUp = setInterval(() => options.clock.advance(30_000), 5_000);
    await server.close().finally(() => clearInterval(giveUp));
  });
  return server;
}

/**
 * The real server between a simulated carrier and the Realtime emulator, all on one fake clock. The clock
 * moves only while audio is on the line, so no deadline can pass by accident.
 */
export async function rig(flow, carrierName = "twilio", env = {}, { db: given, start = oneServer } = {}) {
  const clock = new FakeClock();
  /** What the model does in its next responses. After those, it says a short sentence. */
  const script = [];
  const respond = (turn) => {
    const next = script.shift() ?? [{ say: "All right.", ms: 300 }];
    return typeof next === "function" ? next(turn) : next;
  };
  const db = given ?? (await newDatabase());
  const openai = await RealtimeEmulator.start({ clock, respond });
  const carrier = await (carrierName === "twilio" ? SimulatedTwilio : SimulatedTelnyx).start({ clock });
  const { log, lines } = capturedLog();
  onTestFinished(() => Promise.all([carrier.close(), openai.close()]));
  const environment = {
    PORT: "0",
    PUBLIC_URL,
    ...carrier.settings,
    ...openai.settings,
    ...AS_IN_SERVICE,
    ...env,
  };
  const server = await start({ flow, environment, db, clock, log });
  const seen = [];
  server.calls.on("event", (event, { callId }) => seen.push({ callId, event }));
  const address = { serverUrl: server.url, publicUrl: PUBLIC_URL };

  function follow(phone) {
    const events = (type) =>
      seen.filter((it) => it.callId === phone.id && it.event.type === type).map((it) => it.event);
    const call = {
      phone,
      events,
      get activity() {
        return events("ended").length > 0 ? "ended" : events("activity").at(-1)?.activity;
      },
      get state() {
        return events("state").at(-1)?.state;
      },
      said: () => events("transcript").flatMap(({ from, text }) => (from === "agent" ? [text] : [])),
      journal: () => server.runtime.store.journal(events("started")[0].runId),
      /** Plays the agent's audio until the condition holds. */
      async playUntil(condition) {
        while (!condition()) {
          await eventually(() => condition() || phone.playing);
          while (phone.playing && !condition()) await clock.advance(20);
        }
      },
      quiet: () => call.playUntil(() => call.activity === "listening" || call.activity === "ended"),
      async play(audio) {
        const sent = phone.speak(audio);
        await clock.advance(audio.length / 8);
        await sent;
      },
      /** Starts to speak, and waits until the server knows it. */
      async cutIn() {
        await call.play(tone(100));
        await eventually(() => call.activity === "hearing" || phone.clears > 0);
      },
      /** A whole spoken turn, to which the model responds as given. Does not wait for the reply. */
      async speak(words, ...responses) {
        openai.sessions.at(-1).willHear(words);
        script.push(...responses);
        const before = events("activity").length;
        const pauseMs = openai.sessions.at(-1).config.audio.input.turn_detection.silence_duration_ms;
        await call.play(Buffer.concat([tone(300), silence(pauseMs + 40)]));
        await eventually(() =>
          events("activity")
            .slice(before)
            .some(({ activity }) => activity === "thinking"),
        );
      },
      async turn(words, ...responses) {
        await call.speak(words, ...responses);
        await call.quiet();
      },
      async press(keys) {
        const before = events("activity").length;
        await phone.press(keys);
        await eventually(() => events("activity").length > before);
      },
      async keyIn(keys) {
        const entries = () => events("transcript").filter(({ via }) => via === "keypad").length;
        const before = entries();
        await call.press(keys);
        await eventually(() => entries() > before);
        await call.quiet();
      },
      /**
       * Starts to time a silence. The function that it gives lets `stallMs` pass for the server's own
       * deadlines, holds the clock for the rest, and gives how long the caller waited for new sound.
       */
      stopwatch(queuedMs = 0) {
        const since = clock.now();
        const old = phone.playedMs + queuedMs;
        const sounded = () => phone.playedMs > old;
        return async (stallMs = 0) => {
          for (let left = stallMs; left > 0 && !sounded(); left -= 20) await clock.advance(20);
          await call.playUntil(sounded);
          return clock.now() - since;
        };
      },
      async over() {
        await call.playUntil(() => call.activity === "ended");
        await eventually(() => phone.status === "completed");
        await server.calls.finished();
      },
    };
    return call;
  }

  return {
    clock,
    db,
    server,
    openai,
    carrier,
    script,
    address,
    logged: lines,
    follow,
    dial: async (options = {}) => follow(await carrier.dial({ ...address, ...options })),
    /** Dials, and listens to the greeting. */
    async answered(options) {
      const call = await this.dial(options);
      await call.quiet();
      return call;
    },
    /** Asks the server to place a call, and gives the phone that rings. */
    async place(body = {}) {
      carrier.connectTo(address);
      const response = await fetch(`${server.url}/api/calls`, {
        method: "POST",
        headers: { authorization: `Bearer ${server.adminToken}` },
        body: JSON.stringify({ to: "+12025550177", from: "+12025550100", ...body }),
      });
      expect(response.status).toBe(202);
      return { ...(await response.json()), leg: await carrier.ringing() };
    },
    /** Moves the clock until a timer of the server's makes the condition hold, and gives how long that took. */
    async waitOut(condition, limitMs = 60_000) {
      const since = clock.now();
      while (!condition() && clock.now() - since < limitMs) await clock.advance(20);
      expect(condition(), `Waited ${limitMs} ms for ${condition}`).toBeTruthy();
      return clock.now() - since;
    },
    runs: async () => (await findRuns(db, {}, { limit: 100 })).runs,
    /** For a test in which a request races an early reply. */
    avoidableViolations: () =>
      [...carrier.violations, ...openai.violations].filter(
        (text) => !lostToVoiceDetection(text, openai.sessions),
      ),
    expectNoViolations: () => expect([...carrier.violations, ...openai.violations]).toEqual([]),
  };
}
