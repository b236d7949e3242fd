import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Alarm } from "../../src/host/alarm.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { BATCH_MS, HANGOVER_MS, Uplink } from "../../src/voice/openai/uplink.ts";

const NOISE = 0xf5;
const LOUD = 0x90;

function uplink() {
  const clock = new FakeClock();
  const sent = [];
  const link = new Uplink(clock, { append: (payload) => sent.push(Buffer.from(payload, "base64")) });
  const given = [];
  const push = (byte, bytes = 160) => {
    const audio = Buffer.alloc(bytes, NOISE).fill(byte, bytes - 1);
    const payload = audio.toString("base64");
    given.push(audio);
    link.push(payload);
  };
  const noise = (ms) => Array.from({ length: ms / 20 }, () => push(NOISE));
  const held = () => Buffer.concat(given).length - Buffer.concat(sent).length;
  return { clock, link, sent, given, push, noise, held };
}

test("line noise goes frame by frame after a sound, and then in batches", () => {
  const { sent, noise } = uplink();
  noise(HANGOVER_MS + 2 * BATCH_MS);
  expect(sent.map(({ length }) => length / 8)).toEqual([...Array(25).fill(20), 200, 200]);
});

test("one loud sample sends its frame at once, in one message with the noise before it", () => {
  const { sent, noise, push, held } = uplink();
  noise(HANGOVER_MS + 60);
  expect(held()).toBe(480);
  push(LOUD);
  expect([held(), sent.at(-1).length]).toEqual([0, 640]);
});

test("a line that stops sending has its last frames sent all the same", async () => {
  const { clock, noise, held } = uplink();
  noise(HANGOVER_MS + 60);
  await clock.advance(BATCH_MS + 100);
  expect(held()).toBe(0);
});

test("whatever comes, no byte is lost or moved, and none waits after a sound or in speech", () => {
  const size = fc.oneof(fc.constant(160), fc.integer({ min: 1, max: 5_000 }));
  const step = fc.oneof(
    { weight: 12, arbitrary: fc.record({ byte: fc.constant(NOISE), size }) },
    { weight: 1, arbitrary: fc.record({ byte: fc.constant(LOUD), size }) },
    { weight: 1, arbitrary: fc.record({ speech: fc.boolean() }) },
  );
  const property = fc.property(fc.array(step, { maxLength: 120, size: "max" }), (steps) => {
    const { link, sent, given, push, held } = uplink();
    let speaking = false;
    for (const { byte, size, speech } of steps) {
      if (speech === undefined) push(byte, size);
      else link.hearsSpeech(speech);
      speaking = speech ?? speaking;
      expect(held()).toBeLessThan(speaking || byte === LOUD ? 1 : BATCH_MS * 8);
    }
    link.flush();
    expect(Buffer.concat(sent).equals(Buffer.concat(given))).toBe(true);
  });
  fc.assert(property, { seed: 9, numRuns: 100 });
});

test.each([160, 4_000])("a frame of %i bytes is loud from a magnitude of 0x30", (bytes) => {
  const { link, noise } = uplink();
  noise(HANGOVER_MS + 60);
  const ending = (byte) => Buffer.alloc(bytes, NOISE).fill(byte, bytes - 1);
  expect([NOISE, 0xd0, 0xcf, 0x4f].map((byte) => link.push(ending(byte).toString("base64")))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test("an alarm rings once, when it was last set for, and is not armed again for each delay", async () => {
  const [clock, ring] = [new FakeClock(), vi.fn()];
  const after = vi.spyOn(clock, "after");
  const alarm = new Alarm(clock, ring);
  for (let frame = 0; frame < 100; frame++) {
    await clock.advance(20);
    alarm.set(1_000);
  }
  await clock.advance(999);
  expect(ring).not.toHaveBeenCalled();
  await clock.advance(1);
  expect(ring).toHaveBeenCalledOnce();
  expect(after.mock.calls.length).toBeLessThan(6);

  alarm.set(1_000);
  alarm.set(10);
  await clock.advance(10);
  expect(ring).toHaveBeenCalledTimes(2);
  alarm.set(10);
  alarm.clear();
  await clock.advance(5_000);
  expect(ring).toHaveBeenCalledTimes(2);
});

test("an alarm does not wait for an hour by which the clock is set back", async () => {
  const [clock, ring] = [new FakeClock(), vi.fn()];
  let back = 0;
  const alarm = new Alarm({ now: () => clock.now() - back, after: (ms, act) => clock.after(ms, act) }, ring);
  alarm.set(1_000);
  await clock.advance(500);
  alarm.set(1_000);
  back = 3_600_000;
  await clock.advance(1_000);
  expect(ring).toHaveBeenCalledOnce();
});
