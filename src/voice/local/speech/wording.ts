const UNITS = "zero one two three four five six seven eight nine".split(" ");
const TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const VALUES = new Map<string, number>([
  ...[...UNITS, ...TEENS].map((word, index) => [word, index] as const),
  ...TENS.map((word, index) => [word, 20 + 10 * index] as const),
  ["oh", 0],
  ["o", 0],
]);
const SCALES = new Map([
  ["hundred", 100],
  ["thousand", 1000],
  ["million", 1_000_000],
]);
const REPEATS = new Map([
  ["double", 2],
  ["triple", 3],
]);
const NEGATION = /^(no|not|nope|never|cannot|.*n't)$/;
const ASSENT = /^(yes|yeah|yep|yup|ok|okay|sure|correct|right|alright|confirm|agree|accept|ahead)$/;
const FILLER = /^(it's|its|is|that's|pin|code|number|um|uh|ok|okay|yes|yeah|sure|please|thanks)$/;

export function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replaceAll("’", "'")
      .match(/\$|\d+|[a-z]+(?:'[a-z]+)?/g) ?? []
  );
}

export function containsPhrase(text: string, phrase: string): boolean {
  const words = wordsOf(phrase);
  return words.length > 0 && ` ${wordsOf(text).join(" ")} `.includes(` ${words.join(" ")} `);
}

export function isNegative(text: string): boolean {
  return wordsOf(text).some((word) => NEGATION.test(word));
}

export function isAssent(text: string): boolean {
  return wordsOf(text).some((word) => ASSENT.test(word));
}

function isNumberWord(word: string): boolean {
  return /^\d/.test(word) || VALUES.has(word) || SCALES.has(word) || REPEATS.has(word);
}

/** Whether the text is a number and nothing else, in whatever form. */
export function isOnlyNumber(text: string): boolean {
  const words = wordsOf(text.replace(/(hundred|thousand),? and /gi, "$1 "));
  return words.every(isNumberWord) && digitsOf(text) !== "";
}

/** Whether one odd word stands among digits, as in "by six seven eight": most likely a misheard digit. */
export function hasStrayWord(text: string): boolean {
  const others = wordsOf(text).filter((word) => !isNumberWord(word) && !FILLER.test(word));
  const hasFiller = wordsOf(text).some((word) => FILLER.test(word));
  return others.length === 1 && !hasFiller && !isNegative(text) && digitsOf(text) !== "";
}

/** The words with the first "fifteen" or the like turned into "fifty", or the other way round. */
export function swapTeenAndTen(text: string): string | undefined {
  const [teens, tens] = [TEENS.slice(3), TENS.slice(1)];
  const words = wordsOf(text);
  const at = words.findIndex((word) => teens.includes(word) || tens.includes(word));
  const word = words[at] ?? "";
  const swapped = tens[teens.indexOf(word)] ?? teens[tens.indexOf(word)];
  // Numerals would not survive being split into words, and "fifty five" has no twin.
  if (!swapped || /[\d$]/.test(text) || VALUES.has(words[at + 1] ?? "")) return undefined;
  return words.with(at, swapped).join(" ");
}

const SHORTEST_FOR_RESPELLING = 7;

/** Whether two long texts are the same but for spaces and one letter: "good-by" and "goodbye". */
export function spellAlike(one: string, other: string): boolean {
  const [a, b] = [wordsOf(one).join(""), wordsOf(other).join("")];
  if (Math.max(a.length, b.length) < SHORTEST_FOR_RESPELLING) return a === b;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const [restOfA, restOfB] = [a.slice(same + 1), b.slice(same + 1)];
  return restOfA === restOfB || restOfA === b.slice(same) || restOfB === a.slice(same);
}

/** The words with a long phrase put right, if some of them spell it alike: "trans for". */
export function respell(text: string, phrase: string): string | undefined {
  const words = wordsOf(text);
  const wanted = wordsOf(phrase);
  if (digitsOf(text) !== "") return undefined;
  for (let length = 1; length <= wanted.length + 1; length++) {
    for (let at = 0; at + length <= words.length; at++) {
      const run = words.slice(at, at + length);
      if (spellAlike(run.join(" "), phrase) && isNegative(run.join(" ")) === isNegative(phrase))
        return words.toSpliced(at, length, ...wanted).join(" ");
    }
  }
  return undefined;
}

/** Whether the text names its digits one by one, or as numerals. */
export function isPlainDigits(text: string): boolean {
  return wordsOf(text).every((word) => /^\d/.test(word) || (VALUES.get(word) ?? 10) < 10);
}

/**
 * The digits of every number in a text, run together, so that two transcripts can be compared.
 *
 * @example digitsOf("sixty-seven, double oh") // "6700"
 */
export function digitsOf(text: string): string {
  // Spoken, "$40.05" is "forty dollars and five cents", and "$40.00" has no cents.
  const words = wordsOf(text.replace(/(\$[\d,]+)\.00?/g, "$1 "));
  let digits = "";
  let number: number | undefined;
  /** What can still be added to `number`: 10 after "sixty", 100 after "hundred". */
  let room = 0;
  let repeats = 1;
  const finish = (): void => {
    digits += number ?? "";
    number = undefined;
    room = 0;
  };
  for (const word of words) {
    const value = VALUES.get(word);
    const scale = SCALES.get(word);
    if (scale) {
      const scaled = (number ?? 1) % (scale === 100 ? 100 : 1000);
      number = (number ?? 1) + scaled * (scale - 1);
      room = scale;
    } else if (value !== undefined && repeats === 1) {
      if (value === 0 || value >= room) finish();
      number = (number ?? 0) + value;
      room = value >= 20 ? 10 : 0;
    } else if (word !== "and" || room < 100) {
      finish();
      const written = value?.toString() ?? (/^\d/.test(word) ? word : "");
      digits += written.slice(0, 1).repeat(repeats) + written.slice(1);
      repeats = REPEATS.get(word) ?? 1;
    }
  }
  finish();
  return digits;
}
