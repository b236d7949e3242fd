import { FlowError } from "../errors.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { affirms, findPhrase, spokenName, wordsOf } from "../words.ts";
import { isWithdrawn } from "./corrections.ts";
import { agreed, isNegated, spanOfTokens, tokensOf, unaccented } from "./transcript.ts";
import { NO_SETTING, type Value, type ValueOptions } from "./value.ts";

const HINTS: Record<Locale, (options: string) => string> = {
  en: (options) => `must be ${options}.`,
  es: (options) => `debe ser ${options}.`,
};

const spokenForms = (option: string, language: Language): readonly string[] =>
  language.synonyms(spokenName(option));

const sayOption = (option: string, language: Language): string =>
  spokenForms(option, language)[0] ?? spokenName(option);

const plainWords = (text: string): string[] => wordsOf(unaccented(text));

const EXCLUDING =
  /\b(?:(?:anything|everything|all|any \S+) but|(?:other|rather) than|instead of|neither|nor|non)(?: (?:from|to|on|in))?(?: (?:the|my|an?))?$/;

function isAffirmed(text: string, phrase: string, locale: Locale): boolean {
  const tokens = tokensOf(text);
  if (tokens.length === 0) return false;
  if (locale === "en") {
    const words = plainWords(text);
    const at = findPhrase(words, unaccented(phrase));
    const span = spanOfTokens(words, at, at + plainWords(phrase).length);
    return affirms(words, unaccented(phrase)) && !EXCLUDING.test(span.before) && !isWithdrawn(span, locale);
  }
  // Spanish has one word for "no" and "not", which only the pause after it tells apart.
  const wanted = tokensOf(phrase).filter((token) => token !== ",");
  const places = [...tokens.keys()].filter((at) => tokens[at] !== ",");
  const start = places.findIndex((_, at) => wanted.every((word, i) => tokens[places[at + i] ?? -1] === word));
  const [first, last] = [places[start], places[start + wanted.length - 1]];
  if (first === undefined || last === undefined) return false;
  const span = spanOfTokens(tokens, first, last + 1);
  return !isNegated(span, locale) && !isWithdrawn(span, locale);
}

/**
 * One of a fixed list. Keys 1 to 9 choose by position.
 *
 * @example params: { account: choice(["checking", "savings"]) }
 */
export function choice<const T extends string>(options: readonly T[], rest: ValueOptions = {}): Value<T> {
  if (!Array.isArray(options) || options.length === 0) {
    throw new FlowError('choice() needs a list of options, such as choice(["checking", "savings"]).');
  }
  const byKey = (keys: string): T | undefined =>
    /^[1-9]$/.test(keys) ? options[Number(keys) - 1] : undefined;
  return {
    ...rest,
    kind: "choice",
    options,
    schema: { type: "string", enum: [...options] },
    parse(raw, { language } = NO_SETTING) {
      const said = typeof raw === "string" ? raw.trim().toLowerCase() : undefined;
      const isSaid = (form: string): boolean => unaccented(form.toLowerCase()) === unaccented(said ?? "");
      const translated =
        said && language.locale !== "en"
          ? options.filter((it) => spokenForms(it, language).some(isSaid))
          : [];
      const value = options.find((option) => option.toLowerCase() === said) ?? agreed(translated);
      if (value !== undefined) return { ok: true, value };
      const names = options.map((option) => sayOption(option, language));
      return { ok: false, hint: HINTS[language.locale](language.list(names, "or")) };
    },
    fromWords(text, language = PLAIN_ENGLISH) {
      const heard = options.flatMap((option) =>
        spokenForms(option, language)
          // A transcript may write "check-up" as one word.
          .flatMap((phrase) => (option.includes("-") ? [phrase, phrase.replaceAll(" ", "")] : [phrase]))
          .filter((phrase) => isAffirmed(text, phrase, language.locale))
          .map((phrase) => ({ option, words: plainWords(phrase) })),
      );
      // "Joint savings" also contains the option "savings".
      const longest = heard.filter(
        ({ words }) =>
          !heard.some((it) => it.words.length > words.length && findPhrase(it.words, words.join(" ")) >= 0),
      );
      return agreed(longest.map(({ option }) => option));
    },
    readBack: sayOption,
    keypad: { progress: (keys) => (byKey(keys) ? "full" : "foreign"), read: (keys) => byKey(keys) ?? keys },
  };
}
