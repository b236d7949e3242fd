import type { Locale } from "../language.ts";
import { CAPITALISED, COMMON, MONTHS, PARTICLES } from "./common-words.ts";
import { capitalised, spellingAt } from "./name-spelling.ts";
import { setOf, type Token } from "./tokens.ts";

export const MAX_WORDS = 8;

/** Common words that are also given names. */
const ALSO_NAMES = setOf("an he so my mi ha al");
const DAY_OF_MONTH =
  /^\d|^(the|first|second|third|twenty|thirty|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th)$/;
const GERUND = /^(?!(fern|arm|orl|rol)ando$).{3,}(ing|ando|iendo)$/;

export interface Transcript {
  tokens: readonly Token[];
  locale: Locale;
  /** It has capitals and small letters, so that a word in small letters is not a name. */
  cased: boolean;
}

/** After "my name is" a word is `announced`, and needs no capital. */
export function isNameWord({ tokens, cased }: Transcript, at: number, announced: boolean): boolean {
  const [token, next] = [tokens[at], tokens[at + 1]];
  if (!token || /\d|['’]s$/i.test(token.raw)) return false;
  const { word, raw, gap } = token;
  if (MONTHS.has(word) && next && !next.pause && DAY_OF_MONTH.test(next.word)) return false;
  const small = /^\p{Ll}/u.test(raw) && !/^\p{Ll}['’]\p{Lu}/u.test(raw);
  if (!COMMON.has(word)) return gap === "-" || announced || !(cased ? small : GERUND.test(word));
  if (!cased || small || CAPITALISED.has(word)) return false;
  const startsSentence = at === 0 || /[.!?]/.test(gap);
  return !startsSentence || (ALSO_NAMES.has(word) && /^\p{Lu}/u.test(next?.raw ?? ""));
}

/** The words of a name as they are said, up to the first that is not one. */
export function saidFrom(
  transcript: Transcript,
  from: number,
  announced: boolean,
): { words: string[]; end: number } {
  const { tokens, locale, cased } = transcript;
  const words: string[] = [];
  let [end, kept] = [from, 0];
  for (let at = from, token = tokens[at]; token && words.length <= MAX_WORDS; token = tokens[++at]) {
    const initial = tokens[at - 1]?.word.length === 1 && token.gap.trim() === ".";
    if (at > from && token.pause && !initial && !/^(jr|sr)$/.test(token.word)) break;
    const spelling = spellingAt(tokens, at, locale);
    const initials =
      spelling?.end === at + 2 && isNameWord(transcript, at + 2, false) && !tokens[at + 2]?.gap.includes(",");
    if (spelling && !initials) break;
    const particle = PARTICLES.has(token.word) && (!cased || /^\p{Ll}/u.test(token.raw));
    if (!particle && !isNameWord(transcript, at, announced && at === from)) break;
    const word =
      cased && !/^\p{Ll}+$/u.test(token.raw)
        ? token.raw
        : particle && at > from
          ? token.raw.toLowerCase()
          : capitalised(token.raw);
    words.push(token.gap === "-" && at > from ? `${words.pop()}-${word}` : word);
    if (!particle || (!COMMON.has(token.word) && !tokens[at + 1])) [end, kept] = [at + 1, words.length];
  }
  return { words: words.slice(0, kept), end };
}
