import { decodeMulaw, PHONE_RATE } from "../../../audio/g711.ts";
import { holdsVoice } from "./holds-voice.ts";
import { HighPass } from "./loudness.ts";
import { respells, scorePhrase } from "./phrase-search.ts";
import { readDigits } from "./read-digits.ts";
import type { Expected, Recognition } from "./recognition.ts";
import { type Transcript, transcribe } from "./transcribe.ts";
import { tighten } from "./utterance.ts";
import { type Recogniser, Views } from "./views.ts";
import { containsPhrase, digitsOf, isNegative, isOnlyNumber, isPlainDigits, wordsOf } from "./wording.ts";

const NOTHING: Recognition = { text: "", sure: false };
const LONGEST_TURN = 30 * PHONE_RATE;

const SURE_CONFIDENCE = 0.3;
/** Free wording as confident as this is not a mishearing of digits. */
const CLEAR_CONFIDENCE = 0.6;

/** How far, in log-probability, a phrase may trail the free transcript, and must lead the other phrases. */
const PHRASE_LAG = 1.5;
const PHRASE_LEAD = 3;

const spaced = (digits: string): string => [...digits].join(" ");

/** What a flow could act on. Two transcripts with the same gist lead to the same action. */
function gistOf(text: string, { phrases }: Expected): string {
  const parts = [digitsOf(text), ...phrases.filter((phrase) => containsPhrase(text, phrase))];
  return [...parts, isNegative(text) ? "not" : ""].filter((part) => part !== "").join("|");
}

function isClear({ confidence, cutOff }: Transcript, least: number): boolean {
  return !cutOff && confidence >= least;
}

/** Whether a second view of the audio bears the transcript out. */
async function isBorneOut(views: Views, free: Transcript, expected: Expected): Promise<boolean> {
  if (!isClear(free, SURE_CONFIDENCE)) return false;
  const second = await transcribe(await views.hear("plain"), views.seconds);
  const gist = gistOf(free.text, expected);
  if (!isClear(second, SURE_CONFIDENCE) || gist !== gistOf(second.text, expected)) return false;
  const sameWords = wordsOf(free.text).join("") === wordsOf(second.text).join("");
  return gist !== "" || sameWords || isClear(free, CLEAR_CONFIDENCE);
}

/** The expected phrase that the free transcript only just missed, in both views. */
async function findNearMiss(views: Views, phrases: readonly string[]): Promise<string | undefined> {
  const winners = new Set<string | undefined>();
  for (const start of await views.hearAll(["bright", "plain"])) {
    const { text, score } = await transcribe(start, views.seconds);
    const scored = [];
    for (const phrase of new Set(phrases)) {
      const own = respells(text, phrase)
        ? score
        : await scorePhrase(start, phrase, score - PHRASE_LAG - PHRASE_LEAD);
      scored.push({ phrase, lag: score - own });
    }
    const [best, next] = scored.sort((a, b) => a.lag - b.lag);
    const wins = best && best.lag <= PHRASE_LAG && (next?.lag ?? Infinity) >= best.lag + PHRASE_LEAD;
    if (!wins || (isNegative(text) && !isNegative(best.phrase))) return undefined;
    winners.add(best.phrase);
  }
  return winners.size === 1 ? [...winners][0] : undefined;
}

/** Where free wording is wanted too, "forty" is an amount unless it has the length of a digit string. */
function takesDigits({ digitCounts, open }: Expected, digits: string): boolean {
  return digitCounts.length > 0 && (!open || digitCounts.includes(digits.length));
}

async function asWritten(views: Views, free: Transcript, expected: Expected): Promise<Recognition> {
  if (wordsOf(free.text).length === 0) return NOTHING;
  const digits = digitsOf(free.text);
  const isDigitString = isOnlyNumber(free.text) && takesDigits(expected, digits);
  // Digits said one by one get here only when the digit search has found them wanting.
  const doubted = isDigitString && isPlainDigits(free.text);
  return {
    text: isDigitString ? spaced(digits) : free.text,
    sure: !doubted && (await isBorneOut(views, free, expected)),
  };
}

async function interpret(views: Views, expected: Expected): Promise<Recognition> {
  const free = await transcribe(await views.hear("bright"), views.seconds);
  const hasPhrase = expected.phrases.some((phrase) => containsPhrase(free.text, phrase));
  const isClearWording = isClear(free, CLEAR_CONFIDENCE) && !isPlainDigits(free.text);
  // A search among digits alone would be blind to the "not" in "not six seven", and to "sixty".
  if (hasPhrase || (isClearWording && digitsOf(free.text) !== "")) {
    const written = await asWritten(views, free, expected);
    const fitsCount = expected.digitCounts.includes(digitsOf(free.text).length);
    if (written.sure && (hasPhrase || fitsCount || isOnlyNumber(free.text) || isNegative(free.text)))
      return written;
  }

  const reading = expected.digitCounts.length > 0 ? await readDigits(views, expected.digitCounts) : undefined;
  const digits = reading && takesDigits(expected, reading.digits) ? reading : undefined;
  if (digits?.fits) return { text: spaced(digits.digits), sure: digits.sure };
  const phrase = expected.phrases.length > 0 ? await findNearMiss(views, expected.phrases) : undefined;
  if (phrase !== undefined && (!hasPhrase || containsPhrase(free.text, phrase)))
    return { text: phrase, sure: true };
  if (digits && !isClearWording) return { text: spaced(digits.digits), sure: false };
  return asWritten(views, free, expected);
}

export async function recognise(
  recogniser: Recogniser,
  mulaw: Uint8Array,
  expected: Expected,
): Promise<Recognition> {
  const samples = new HighPass().push(decodeMulaw(mulaw.subarray(0, LONGEST_TURN)));
  if (!holdsVoice(samples)) return NOTHING;
  const { text, sure } = await interpret(new Views(recogniser, tighten(samples)), expected);
  return { text, sure: sure && mulaw.length <= LONGEST_TURN };
}
