// Splices recordings of single digits into strings, and measures how the local recogniser hears them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { BYTES_PER_MS, MULAW_SILENCE } from "../src/audio/g711.ts";
import { AudioFileError, wavToMulaw } from "../src/audio/wav.ts";
import { systemClock } from "../src/host/clock.ts";
import { LocalSpeech } from "../src/voice/local/speech/local-speech.ts";
import { TurnDetector } from "../src/voice/local/speech/turn-detector.ts";

interface Recording {
  digit: string;
  speaker: string;
  take: string;
  mulaw: Uint8Array;
}

function matching(pattern: RegExp, example: string): (value: string) => string {
  return (value) => {
    if (!pattern.test(value)) throw new InvalidArgumentError(`Give something like ${example}.`);
    return value;
  };
}

const command = new Command("measure-digits")
  .argument("<folder>", "recordings named DIGIT_SPEAKER_TAKE.wav")
  .option("--takes <range>", "which takes to use", matching(/^\d+-\d+$/, "0-4"), "0-9")
  .option("--target <digits>", "the string to pass and to imitate", matching(/^\d{2,}$/, "6789"), "6789")
  .option("--trials <count>", "strings in each of the three groups", matching(/^[1-9]\d*$/, "100"), "100")
  .option("--seed <number>", "picks the strings, takes and gaps", matching(/^\d+$/, "1"), "1")
  .parse();
const { takes, target, trials, seed } =
  command.opts<Record<"takes" | "target" | "trials" | "seed", string>>();

function readRecordings(folder: string): Recording[] {
  const [first = 0, last = 0] = takes.split("-").map(Number);
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [, digit, speaker, take] = /^(\d)_(.+)_(\d+)\.wav$/i.exec(name) ?? [];
      if (!digit || !speaker || !take || Number(take) < first || Number(take) > last) return [];
      try {
        return [{ digit, speaker, take, mulaw: wavToMulaw(readFileSync(join(folder, name))) }];
      } catch (error) {
        throw error instanceof AudioFileError ? new Error(`${name}: ${error.message}`) : error;
      }
    });
}

let recordings: Recording[] = [];
try {
  recordings = readRecordings(command.args[0] ?? "");
} catch (error) {
  command.error((error as Error).message);
}
const speakers = [...Map.groupBy(recordings, ({ speaker }) => speaker).values()].filter(
  (own) => new Set(own.map(({ digit }) => digit)).size === 10,
);
if (speakers.length === 0) {
  command.error(`No speaker has all ten digits in takes ${takes}. Files are named DIGIT_SPEAKER_TAKE.wav.`);
}

let state = Number(seed);
function below(limit: number): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const pick = <T>(items: readonly T[]): T => items[below(items.length)] as T;
const silence = (ms: number): Uint8Array => new Uint8Array(ms * BYTES_PER_MS).fill(MULAW_SILENCE);

/** One string in five mixes speakers, one in four has no gaps, and half have no lead-in. */
function splice(digits: string, voice = below(5) === 0 ? recordings : pick(speakers)): Uint8Array {
  const gap = silence(below(4) === 0 ? 0 : below(601));
  const words = [...digits].flatMap((wanted) => [
    pick(voice.filter(({ digit }) => digit === wanted)).mulaw,
    gap,
  ]);
  return Buffer.concat([silence(pick([0, 400])), ...words, silence(1200)]);
}

/** The target with one digit changed, two swapped, an end dropped, or one added at an end or anywhere. */
function nearMiss(): string {
  const digits = [...target];
  const at = below(digits.length - 1);
  const miss = pick([
    () => digits.with(below(digits.length), `${below(10)}`),
    () => digits.with(below(digits.length), `${below(10)}`),
    () => digits.toSpliced(at, 2, ...digits.slice(at, at + 2).reverse()),
    () => digits.toSpliced(pick([0, -1]), 1),
    () => digits.toSpliced(pick([0, digits.length, at + 1]), 0, `${below(10)}`),
  ])().join("");
  return miss === target ? nearMiss() : miss;
}

const speech = new LocalSpeech(systemClock);
const times: number[] = [];

/** The digits that a flow would act on, or undefined when the caller would be asked again. */
async function hear(audio: Uint8Array): Promise<string | undefined> {
  const detector = await TurnDetector.create();
  const turn = detector.push(audio).find((event) => event.type === "ended");
  detector.close();
  if (!turn) return undefined;
  const began = performance.now();
  const { text, sure } = await speech.recognise(turn.audio, {
    digitCounts: [target.length],
    phrases: [],
    open: false,
  });
  times.push(performance.now() - began);
  return sure ? text.replaceAll(" ", "") : undefined;
}

async function measure(title: string, next: () => string, voices?: Recording[][]): Promise<void> {
  const count = voices?.length ?? Number(trials);
  const wrong: string[] = [];
  let right = 0;
  let falseAccepts = 0;
  for (let trial = 0; trial < count; trial++) {
    const said = next();
    const heard = await hear(splice(said, voices?.[trial]));
    if (heard === said) right++;
    else if (heard !== undefined) wrong.push(`${said} as ${heard}`);
    if (heard === target && said !== target) falseAccepts++;
  }
  const again = count - right - wrong.length;
  console.log(`${title}: ${right} right, ${again} asked again, ${wrong.length} wrong, of ${count}`);
  console.log(`  falsely accepted as ${target}: ${falseAccepts}`);
  if (wrong.length > 0) console.log(`  wrong: ${wrong.join(", ")}`);
}

await speech.warm();
console.log(`${recordings.length} recordings, takes ${takes}, seed ${seed}`);
await measure("Random strings", () => Array.from(target, () => below(10)).join(""));
await measure(`The target, ${target}`, () => target);
const singleTakes = [...Map.groupBy(recordings, ({ speaker, take }) => `${speaker} ${take}`).values()].filter(
  (own) => [...target].every((wanted) => own.some(({ digit }) => digit === wanted)),
);
await measure("The target, once for each speaker and take", () => target, singleTakes);
await measure("Near misses", nearMiss);
await speech.close();

times.sort((a, b) => a - b);
const seconds = (share: number): string => ((times[Math.floor(times.length * share)] ?? 0) / 1000).toFixed(2);
console.log(`Time a turn: median ${seconds(0.5)} s, 95th percentile ${seconds(0.95)} s`);
