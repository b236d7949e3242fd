import * as fc from "fast-check";
import { defineFlow, digits, secret } from "ringfence";
import { expect, test } from "vitest";
import { Tape } from "../../src/call/tape/tape.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { capturedLog } from "../support/live-run.ts";

const flow = defineFlow({
  name: "door",
  actions: { PIN: { params: { pin: secret(digits(4)) } } },
  machine: { initial: "pin", states: { pin: { on: { PIN: "pin" } } } },
});
/** Each kind of sound is one loud μ-law byte. */
const [SECRET, WORDS, QUIET] = [0x11, 0x22, 0xff];

function taped(query = async () => {}) {
  const clock = new FakeClock();
  const chunks = [];
  const listeners = [];
  const db = { query: (_, params) => query().then(() => chunks.push(params[4])) };
  const services = { db, clock, log: capturedLog().log, track() {} };
  const subscribe = (listener) => listeners.push(listener) && (() => {});
  const run = { id: "run", flow, view: {}, services, subscribe };
  const tape = new Tape({ run, clock, since: clock.now(), resumed: false, callerSpeaking: () => false });
  const line = tape.before({ audio() {}, key() {}, text() {} });
  return {
    clock,
    line,
    send: (byte, ms) => line.audio(Buffer.alloc(ms * 8, byte).toString("base64")),
    ask(secret) {
      run.view = { secret };
      for (const listener of listeners) listener();
    },
    async stored() {
      tape.close();
      await tape.stored;
      return Buffer.concat(chunks);
    },
  };
}

const msOf = (audio, byte) => audio.filter((it) => it === byte).length / 8;

test("frames that a stall has held up are put back where they were spoken", async () => {
  const { clock, send, stored } = taped();
  await clock.advance(3_000);
  for (const [byte, ms] of [
    [QUIET, 500],
    [WORDS, 1_000],
    [QUIET, 1_500],
  ])
    for (let at = 0; at < ms; at += 20) send(byte, 20);
  const audio = await stored();
  expect([audio.length / 8, msOf(audio, WORDS)]).toEqual([3_000, 1_000]);
  expect(Math.abs(audio.indexOf(WORDS) / 8 - 500)).toBeLessThanOrEqual(200);
});

test("no secret is stored, wherever the line stalls", async () => {
  const tenths = (min, max) => fc.integer({ min, max });
  const call = fc.record({
    keyed: fc.boolean(),
    begins: tenths(0, 60),
    lasts: tenths(1, 30),
    /** How far into the secret its key is reported or its state is left. */
    share: fc.double({ min: 0, max: 1, noNaN: true }),
    stallsAt: tenths(0, 100),
    stall: tenths(0, 90),
  });
  const check = async ({ keyed, begins, lasts, share, stallsAt, stall }) => {
    const { clock, line, send, ask, stored } = taped();
    const cueAt = begins + Math.floor(share * lasts);
    const underWay = [];
    for (let at = 0; at < 260; at++) {
      if (!keyed && at === begins) ask("spoken");
      await clock.advance(100);
      if (!keyed && at === cueAt) ask(undefined);
      const byte = at >= begins && at < begins + lasts ? SECRET : at >= 220 && at < 230 ? WORDS : QUIET;
      underWay.push(() => send(byte, 100));
      if (keyed && at === cueAt) underWay.push(() => line.key("1"));
      if (at < stallsAt || at >= stallsAt + stall) for (const arrive of underWay.splice(0)) arrive();
    }
    const audio = await stored();
    expect([msOf(audio, SECRET), msOf(audio, WORDS)]).toEqual([0, 1_000]);
  };
  await fc.assert(fc.asyncProperty(call, check), {
    seed: 7,
    numRuns: 40,
    examples: [
      [{ keyed: false, begins: 31, lasts: 18, share: 0, stallsAt: 16, stall: 83 }],
      [{ keyed: true, begins: 0, lasts: 10, share: 0, stallsAt: 9, stall: 56 }],
    ],
  });
});

test("a database that hangs holds a minute of sound and no more", async () => {
  const back = Promise.withResolvers();
  const { clock, stored } = taped(() => back.promise);
  await clock.advance(600_000);
  const closing = stored();
  back.resolve();
  expect((await closing).length / 8).toBe(60_000);
});
