// Splices recordings of single digits into strings, and measures how the local recogniser hears them.
import { Command, InvalidArgumentError } from "commander";
import { messageOf } from "../src/core/errors.ts";
import { systemClock } from "../src/host/clock.ts";
import { LocalSpeech } from "../src/voice/local/speech/local-speech.ts";
import { TurnDetector } from "../src/voice/local/speech/turn-detector.ts";
import { DigitStrings, type Recording, silence } from "./digit-strings.ts";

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

function readStrings(): DigitStrings {
  try {
    return new DigitStrings(command.args[0] ?? "", Number(seed), takes);
  } catch (error) {
    return command.error(messageOf(error));
  }
}

const strings = readStrings();
const { recordings } = strings;
const [below, pick] = [strings.below.bind(strings), strings.pick.bind(strings)];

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
    const heard = await hear(Buffer.concat([strings.splice(said, voices?.[trial]), silence(1200)]));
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
await measure("Random strings", () => strings.random(target.length));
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
