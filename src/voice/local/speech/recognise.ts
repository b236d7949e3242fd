import { decodeMulaw, PHONE_RATE } from "../../../audio/g711.ts";
import { holdsVoice } from "./holds-voice.ts";
import { HighPass } from "./loudness.ts";
import { readDigits } from "./read-digits.ts";
import { CLEAR_CONFIDENCE, isClear, WordReading } from "./read-words.ts";
import type { Expected, Recognition } from "./recognition.ts";
import { transcribe } from "./transcribe.ts";
import { tighten } from "./utterance.ts";
import { type Recogniser, Views } from "./views.ts";
import {
  containsPhrase,
  digitsOf,
  hasStrayWord,
  isNegative,
  isOnlyNumber,
  isPlainDigits,
} from "./wording.ts";

const LONGEST_TURN = 30 * PHONE_RATE;

const spaced = (digits: string): string => [...digits].join(" ");

/** Where free wording is wanted too, "forty" is an amount unless it has the length of a digit string. */
function takesDigits({ digitCounts, open }: Expected, digits: string): boolean {
  return digitCounts.length > 0 && (!open || digitCounts.includes(digits.length));
}

async function readWords(views: Views, expected: Expected): Promise<Recognition> {
  const { text, sure } = await (await WordReading.of(views, expected)).best();
  const digits = digitsOf(text);
  if (!takesDigits(expected, digits)) return { text, sure };
  // Digits said one by one are trusted only from `readDigits`, which knows how many words there were.
  if (isOnlyNumber(text)) return { text: spaced(digits), sure: sure && !isPlainDigits(text) };
  // A lone word with a pause after it, like each digit's, is more likely one more digit than "it's".
  const { least, most } = views.wordCount;
  const oneMore = digits !== "" && least === most && least === digits.length + 1 && !isNegative(text);
  return { text, sure: sure && (expected.open || !(oneMore || hasStrayWord(text))) };
}

async function interpret(views: Views, expected: Expected): Promise<Recognition> {
  if (expected.digitCounts.length === 0) return readWords(views, expected);

  const free = await transcribe(await views.hear("bright"), views.seconds);
  const hasPhrase = expected.phrases.some((phrase) => containsPhrase(free.text, phrase));
  const isClearWording = isClear(free, CLEAR_CONFIDENCE) && !isPlainDigits(free.text);
  const { length } = digitsOf(free.text);
  const isUsable = expected.digitCounts.includes(length) || isOnlyNumber(free.text) || isNegative(free.text);
  // A search among digits alone would be blind to the "not" in "not six seven", and to "sixty".
  if (hasPhrase || (isClearWording && length > 0 && isUsable)) {
    const words = await readWords(views, expected);
    if (words.sure) return words;
  }

  const reading = await readDigits(views, expected.digitCounts);
  const digits = reading && takesDigits(expected, reading.digits) ? reading : undefined;
  if (digits?.fits) return { text: spaced(digits.digits), sure: digits.sure };
  const words = await readWords(views, expected);
  const isPhrase = words.sure && expected.phrases.some((phrase) => containsPhrase(words.text, phrase));
  return digits && !isPhrase && !isClearWording ? { text: spaced(digits.digits), sure: false } : words;
}

export async function recognise(
  recogniser: Recogniser,
  mulaw: Uint8Array,
  expected: Expected,
): Promise<Recognition> {
  const samples = new HighPass().push(decodeMulaw(mulaw.subarray(0, LONGEST_TURN)));
  if (!holdsVoice(samples)) return { text: "", sure: false };
  const { text, sure } = await interpret(new Views(recogniser, tighten(samples)), expected);
  return { text, sure: sure && mulaw.length <= LONGEST_TURN };
}
