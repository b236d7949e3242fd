import { FlowError } from "../errors.ts";
import { affirms, findPhrase, listOf, spokenName, wordsOf } from "../words.ts";
import type { Value, ValueOptions } from "./value.ts";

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
    parse(raw) {
      const said = typeof raw === "string" ? raw.trim().toLowerCase() : undefined;
      const value = options.find((option) => option.toLowerCase() === said);
      return value === undefined
        ? { ok: false, hint: `must be ${listOf(options.map(spokenName), "or")}.` }
        : { ok: true, value };
    },
    fromWords(text) {
      const words = wordsOf(text);
      const heard = options.filter((option) => affirms(words, spokenName(option)));
      // "Joint savings" also contains the option "savings".
      const longest = heard.filter((option) =>
        heard.every((other) => findPhrase(wordsOf(spokenName(option)), spokenName(other)) >= 0),
      );
      return longest[0];
    },
    keypad: { progress: (keys) => (byKey(keys) ? "full" : "foreign"), read: (keys) => byKey(keys) ?? keys },
  };
}
