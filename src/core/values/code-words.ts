import type { Language, Locale } from "../language.ts";
import { madeOf } from "../phrases.ts";
import { ALSO_WORDS } from "./alphabets.ts";
import type { CodePattern } from "./code-pattern.ts";
import { COMMON, FILLERS } from "./common-words.ts";
import { opensClause, speltAt } from "./spelling.ts";
import { correctedAt, negatedAt, setOf, type Token, tokensOf } from "./tokens.ts";

/** Characters said in a row. Each holds all that it may be. */
export interface Heard {
  characters: string[];
  /** The words that they were said in. */
  text: string;
}

interface Step {
  characters: string[];
  at: number;
  end: number;
  /** At the edge of a run, it may belong to the sentence instead. */
  loose: boolean;
}

const WITHIN = setOf(
  "dash hyphen space and then um uh er number digit guion espacio y luego eh numero la el",
);
const LEADS = setOf("its it is thats that the rest with starts you es son empieza con");
const CUES = setOf("is its with es con");

/** Whether a token is characters written together, such as "HXD" or "b12", and not a word. */
function isBlock({ raw, word }: Token, casing: "mixed" | "capitals" | "sentence in capitals"): boolean {
  if (!/^[a-z\d]{2,}$/i.test(raw) || /^\d+(st|nd|rd|th|am|pm)$/.test(raw)) return false;
  if (/\d/.test(raw)) return true;
  if (!/[aeiouy]/.test(word) && !COMMON.has(word)) return true;
  return raw === raw.toUpperCase() && casing !== "sentence in capitals";
}

/** A lower-case "a" or "y" among capitals or names of letters is the word. */
function isWord(tokens: readonly Token[], at: number, locale: Locale): boolean {
  const near = [tokens[at - 1]?.raw ?? "", tokens[at + 1]?.raw ?? ""];
  if (tokens[at]?.raw === "a") return /^[A-Z]\d*$|^[A-Z\d]*[A-Z]{2}/.test(near[1] ?? "");
  return locale === "es" && tokens[at]?.raw === "y" && !near.some((raw) => /^[a-z]$/.test(raw));
}

function runsOf(text: string, tokens: readonly Token[], locale: Locale): Step[][] {
  const sentence = tokens.some(({ word }) => word.length > 1 && COMMON.has(word));
  const casing = /\p{Ll}/u.test(text) ? "mixed" : sentence ? "sentence in capitals" : "capitals";
  const runs: Step[][] = [[]];
  for (let at = 0; at < tokens.length; ) {
    const token = tokens[at] as Token;
    const said = speltAt(tokens, at, locale);
    const worded = said?.end === at + 1 && (isWord(tokens, at, locale) || opensClause(tokens, at, locale));
    const block = isBlock(token, casing) && (!said || (casing === "mixed" && said.end === at + 1));
    const spelt = block || worded ? undefined : said;
    const end = spelt?.end ?? at + 1;
    const oh =
      locale === "en" && spelt && spelt.form !== "clear" && /^oh?$/.test(tokens[end - 1]?.word ?? "");
    const characters = block ? [...token.raw.toUpperCase()] : spelt?.characters.map((it) => (oh ? "O0" : it));
    const next = tokens[end];
    const startsClause = token.pause && next !== undefined && !next.pause && !FILLERS.has(next.word);
    const alsoWord = end === at + 1 && ALSO_WORDS[locale].has(token.word) && !/^[A-Z]$/.test(token.raw);
    if (characters)
      runs.at(-1)?.push({
        characters,
        at,
        end,
        loose: alsoWord || (startsClause && end === at + 1 && !speltAt(tokens, end, locale)),
      });
    else if (!WITHIN.has(token.word)) runs.push([]);
    at = end;
  }
  return runs.filter((run) => run.length > 0);
}

const charactersIn = (run: readonly Step[]): string[] => run.flatMap((step) => step.characters);

/** The run if it is a whole code, or else each way to make it one by leaving out a loose edge. */
function wholeIn(run: Step[], { narrow, slots }: CodePattern): Step[][] {
  const isWhole = (steps: Step[]): boolean => narrow(charactersIn(steps))?.length === slots.length;
  if (isWhole(run)) return [run];
  const tails = run[0]?.loose ? [run, run.slice(1)] : [run];
  return tails.flatMap((tail) => (tail.at(-1)?.loose ? [tail, tail.slice(0, -1)] : [tail])).filter(isWhole);
}

/** Finds the one whole code in a sentence, or the characters that are all that was said. */
export function findCode(
  text: string,
  pattern: CodePattern,
  { locale, phrases }: Language,
): Heard | undefined {
  const tokens = tokensOf(text);
  // "Oh, I see" is not O I C.
  const murmur = [...phrases.listening, ...phrases.polite, ...phrases.yes];
  if (tokens.some(({ word }) => word.length > 1) && !/^oh\W*$/i.test(text) && madeOf(text, murmur))
    return undefined;
  const runs = runsOf(text, tokens, locale);
  const heardIn = (run: Step[]): Heard | undefined => {
    const [at, end] = [run[0]?.at ?? 0, run.at(-1)?.end ?? 0];
    if (negatedAt(tokens, at, locale)) return undefined;
    return { characters: charactersIn(run), text: text.slice(tokens[at]?.start, tokens[end - 1]?.end) };
  };

  const complete = runs.flatMap((run) => wholeIn(run, pattern));
  const mended = correctedAt(tokens, complete.at(-1)?.at(-1)?.end ?? tokens.length, locale);
  if (runs.some((run) => run[0]?.at === mended && !run.every((step) => step.loose))) return undefined;
  const whole = complete.map(heardIn);
  if (whole.length > 0) {
    const distinct = new Set(whole.map((heard) => heard && pattern.narrow(heard.characters)?.join()));
    return distinct.size === 1 ? whole[0] : undefined;
  }
  const [run, ...others] = runs.filter((it) => runs.length === 1 || !it.every((step) => step.loose));
  if (!run || others.length > 0) return undefined;
  const isIdle = ({ word }: Token): boolean => FILLERS.has(word) || LEADS.has(word) || WITHIN.has(word);
  const before = tokens.slice(0, run[0]?.at);
  const announced = CUES.has(before.at(-1)?.word ?? "") && pattern.narrow(charactersIn(run));
  return (announced || before.every(isIdle)) && tokens.slice(run.at(-1)?.end).every(isIdle)
    ? heardIn(run)
    : undefined;
}
