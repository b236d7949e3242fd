import { expect, test } from "vitest";
import { BYTES_PER_MS } from "../../src/audio/g711.ts";
import { Flite } from "../../src/voice/local/speech/flite.ts";
import { TurnDetector, type TurnEvent } from "../../src/voice/local/speech/turn-detector.ts";
import { hiss, hum, join, scaled, silence, withHiss } from "./line-sounds.ts";

const flite = await Flite.load();
const WORD = await flite.speak("seven");
const SENTENCE = await flite.speak("I would like to move some money from checking to savings");
const ONE_TURN = ["started", "ended"];

async function detect(audio: Uint8Array, { chunk = 160, endSilenceMs = 800 } = {}): Promise<TurnEvent[]> {
  const detector = await TurnDetector.create({ endSilenceMs });
  const events: TurnEvent[] = [];
  for (let at = 0; at < audio.length; at += chunk)
    events.push(...detector.push(audio.subarray(at, at + chunk)));
  detector.close();
  return events;
}

const types = (events: TurnEvent[]): string[] => events.map(({ type }) => type);
const turns = (events: TurnEvent[]): Uint8Array[] =>
  events.flatMap((event) => ("audio" in event ? [event.audio] : []));

test("a turn holds the whole word and little of the silence around it", async () => {
  const [audio = silence(0)] = turns(await detect(join(silence(3000), WORD, silence(3000))));
  expect(Buffer.from(audio).includes(Buffer.from(WORD))).toBe(true);
  expect(audio.length).toBeLessThan(WORD.length + 700 * BYTES_PER_MS);
});

test("the size of the chunks makes no difference", async () => {
  const audio = join(WORD, silence(1200), WORD, silence(1200));
  const whole = await detect(audio, { chunk: audio.length });
  expect(types(whole)).toEqual([...ONE_TURN, ...ONE_TURN]);
  for (const chunk of [1, 333]) expect(await detect(audio, { chunk })).toEqual(whole);
});

test("a pause between digits ends the turn only when it is longer than the setting", async () => {
  const audio = join(WORD, silence(450), WORD, silence(1200));
  expect(turns(await detect(audio))).toHaveLength(1);
  expect(turns(await detect(audio, { endSilenceMs: 300 }))).toHaveLength(2);
});

test.each([
  ["a quiet speaker", join(silence(500), scaled(WORD, 0.03), silence(1200))],
  ["a speaker on a noisy line", withHiss(join(silence(2000), SENTENCE, silence(1500)), 0.02)],
  ["a word followed by clicks", join(WORD, ...[1, 2, 3, 4].flatMap(() => [silence(300), hiss(5, 0.8)]))],
])("%s makes one turn", async (_, audio) => {
  expect(types(await detect(audio))).toEqual(ONE_TURN);
});

test.each([
  ["silence", silence(3000)],
  ["steady hiss", hiss(5000, 0.2)],
  ["hiss that comes and goes", join(silence(1000), hiss(3000, 0.1), silence(1000))],
  ["mains hum", join(silence(500), hum(3000, 60))],
  ["a beep", join(silence(500), hum(300, 1000), silence(1000))],
  ["clicking", join(...[1, 2, 3, 4, 5].flatMap(() => [hiss(310, 0.002), hiss(15, 0.9)]))],
])("%s starts no turn", async (_, audio) => {
  expect(await detect(audio)).toEqual([]);
});

test("endless speech is cut at 20 s, and goes on as a new turn", async () => {
  const events = await detect(join(...new Array(8).fill(SENTENCE), silence(1200)));
  expect(types(events)).toEqual([...ONE_TURN, ...ONE_TURN]);
  expect((turns(events)[0]?.length ?? 0) / BYTES_PER_MS).toBe(20_000);
});

test("flushing ends an open turn once, and a closed detector hears nothing", async () => {
  const detector = await TurnDetector.create();
  expect(types([...detector.push(WORD), ...detector.flush(), ...detector.flush()])).toEqual(ONE_TURN);
  detector.close();
  detector.close();
  expect(detector.push(WORD)).toEqual([]);
});
