import type { Locale } from "../language.ts";
import { FILLERS, MONTHS, PARTICLES } from "./common-words.ts";
import { isNameWord, MAX_WORDS, saidFrom, type Transcript } from "./name-run.ts";
import { respelt, spellingAt } from "./name-spelling.ts";
import { endOfSpellingCue, speltAt } from "./spelling.ts";
import { correctedAt, endOfAny, negatedAt, setOf, tokensOf } from "./tokens.ts";

export interface Named {
  words: string[];
  /** The caller said something about its spelling that does not settle it. */
  unclear: boolean;
}

const phrases = (text: string): string[] => text.split(", ");

/** A name follows these. */
const NAMING = phrases(
  "my name is, my names, my full name is, my first name is, my last name is, my surname is, the name is, the names, " +
    "first name, first name is, last name, last name is, under the name, me llamo, mi nombre es, " +
    "mi nombre completo es, mi apellido es, me apellido, a nombre de",
);
/** A name may follow these, and so may anything else. */
const INTRODUCING = phrases("this is, im, i am, soy, habla, le habla");
/** The same, but only at the start of what is said. */
const OPENING = phrases("its, it is, thats, name is, names, es, de parte de");
const GREETINGS = phrases(
  "good morning, good afternoon, good evening, buenos dias, buenas tardes, buenas noches, buenas",
);
const SURNAMING = phrases(
  "last name, last name is, my last name is, surname, my surname is, mi apellido es, apellido, me apellido",
);
const TITLES = setOf("mr mrs ms miss mister dr doctor senor senora senorita sr sra doctora");
const AFTER_BARE_NAME = setOf("born date and here speaking naci nacido nacida fecha y");
const MAX_BARE_WORDS = 4;

/** A name with all that the caller adds to it: a surname, a spelling. */
function nameFrom(transcript: Transcript, from: number, announced: boolean): Named & { end: number } {
  const { tokens, locale } = transcript;
  const titled = TITLES.has(tokens[from]?.word ?? "") && tokens[from + 1] !== undefined;
  let { words, end } = saidFrom(transcript, titled ? from + 1 : from, announced);
  let unclear = false;
  while (words.length <= MAX_WORDS) {
    const joined = /^(and|y)$/.test(tokens[end]?.word ?? "") ? end + 1 : end;
    const surname = endOfAny(tokens, joined, SURNAMING);
    const cue = endOfSpellingCue(tokens, joined);
    const spelling = spellingAt(tokens, surname ?? cue ?? end, locale);
    // In "Ana, A N A, Ruiz" the name goes on after a spelling.
    const afterSpelling = end > from && tokens[end - 1]?.word.length === 1;
    const more =
      surname !== undefined || afterSpelling
        ? saidFrom(transcript, surname ?? end, surname !== undefined)
        : undefined;
    if (spelling) {
      const mended = spelling.words.reduce((all, word) => respelt(all, word, cue !== undefined), words);
      // After a whole name, letters that are like none of it are another value.
      if (words.length > 1 && mended.length > words.length && surname === undefined) break;
      words = words.length === 0 ? spelling.words : mended;
      [end, unclear] = [spelling.end, unclear || spelling.unclear];
    } else if (more?.words.length) [words, end] = [[...words, ...more.words], more.end];
    else break;
  }
  // "Sara with an H" does not say where the H goes.
  const remark = endOfAny(
    tokens,
    end,
    phrases("with, with a, with an, with two, with one, con, con una, con dos, sin"),
  );
  const letter =
    remark !== undefined &&
    (speltAt(tokens, remark, locale)?.form.match(/plain|named|clear/) ||
      /^\w['’]?s$/.test(tokens[remark]?.raw ?? ""));
  if (!letter || (tokens[remark]?.raw === "a" && tokens[remark + 1])) return { words, end, unclear };
  return {
    words: [...words, ...saidFrom(transcript, remark + 1, false).words],
    end: tokens.length,
    unclear: true,
  };
}

/** Whether another name is offered beside the one that ends at `end`. */
function isRivalled(transcript: Transcript, end: number, bare: boolean): boolean {
  const mended = correctedAt(transcript.tokens, end, transcript.locale);
  if (mended !== undefined && saidFrom(transcript, mended, false).words.length > 0) return true;
  const word = transcript.tokens[end]?.word ?? "";
  const joiner = /^(or|o|and|y|not|no)$/.test(word);
  if (!joiner && !bare) return false;
  const rival = saidFrom(transcript, joiner ? end + 1 : end, false).words.length;
  return rival > (/^(or|o|not|no)$/.test(word) || (transcript.cased && joiner) ? 0 : 1);
}

/** Whether `count` words that nothing introduces are a name, going by what follows them. */
function standsAlone({ tokens, locale }: Transcript, end: number, count: number): boolean {
  const rest = tokens.slice(end);
  if (count > MAX_BARE_WORDS) return false;
  if (rest.every(({ word }) => FILLERS.has(word) || word === "you")) return true;
  const { word = "", pause = false } = rest[0] ?? {};
  const dated = MONTHS.has(word) || speltAt(tokens, end, locale)?.form === "number";
  return count > 1 && (pause || dated || AFTER_BARE_NAME.has(word));
}

/** The one name that a caller gives as their own, or as their whole answer. */
export function findName(text: string, locale: Locale): Named | undefined {
  const tokens = tokensOf(text);
  const transcript = { tokens, locale, cased: /\p{Lu}/u.test(text) && /\p{Ll}/u.test(text) };
  let start = 0;
  for (let end: number | undefined = 0; end !== undefined; ) {
    start = end;
    const filler = FILLERS.has(tokens[start]?.word ?? "") && !isNameWord(transcript, start, false);
    end = endOfAny(tokens, start, GREETINGS) ?? (filler ? start + 1 : undefined);
  }
  const found: (Named & { end: number })[] = [];
  for (let at = start; at < tokens.length; at++) {
    const named = endOfAny(tokens, at, NAMING);
    const cue = named ?? endOfAny(tokens, at, at === start ? [...INTRODUCING, ...OPENING] : INTRODUCING);
    if (cue === undefined && at > start) continue;
    if (cue !== undefined && /^(her|his|whose|su)$|['’]s$/i.test(tokens[at - 1]?.raw ?? "")) continue;
    const name = nameFrom(transcript, cue ?? at, named !== undefined);
    const count = name.words.filter((word) => !PARTICLES.has(word)).length;
    // By themselves, "Doctor Lee" and "Parking?" are not who is calling.
    const other = /^(dr|doctora?)$/.test(tokens[at]?.word ?? "") || (count === 1 && text.endsWith("?"));
    const bare = !other && standsAlone(transcript, name.end, count);
    // Without capitals, "I'm diabetic" looks just like "I'm Ana".
    const introduced = transcript.cased || count > 1 || !/[a-z]/i.test(name.words.join(""));
    if (count === 0 || !(named !== undefined || (cue === undefined ? bare : introduced))) continue;
    if (negatedAt(tokens, at, locale) || isRivalled(transcript, name.end, cue === undefined))
      return undefined;
    found.push(name);
    at = name.end - 1;
  }
  const [first] = found;
  return first &&
    first.words.length <= MAX_WORDS &&
    found.every(({ words }) => words.join() === first.words.join())
    ? first
    : undefined;
}
