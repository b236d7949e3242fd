const UNITS = "zero one two three four five six seven eight nine".split(" ");
const TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

/** The words for 0 to 19 and for the tens. */
export const SMALL_NUMBERS: ReadonlyMap<string, number> = new Map([
  ...[...UNITS, ...TEENS].map((word, index): [string, number] => [word, index]),
  ...TENS.map((word, index): [string, number] => [word, 20 + index * 10]),
]);

export const SCALES: ReadonlyMap<string, number> = new Map([
  ["hundred", 100],
  ["thousand", 1_000],
  ["million", 1_000_000],
]);

/** A number below 100 at the start of `words`, and how many words it took. */
export function readSmall(words: readonly string[]): { value: number; used: number } | undefined {
  const first = SMALL_NUMBERS.get(words[0] ?? "");
  if (first === undefined) return undefined;
  const second = SMALL_NUMBERS.get(words[1] ?? "") ?? 0;
  return first >= 20 && second >= 1 && second <= 9
    ? { value: first + second, used: 2 }
    : { value: first, used: 1 };
}

/** One whole number in words. "Twelve fifty" is two numbers, and so gives nothing. */
export function readWhole(words: readonly string[]): number | undefined {
  if (words.length === 1 && /^\d+$/.test(words[0] ?? "")) return Number(words[0]);
  for (const [word, scale] of [...SCALES].reverse()) {
    const at = words.indexOf(word);
    if (at < 0) continue;
    const head = words.slice(0, at);
    const tail = words.slice(words[at + 1] === "and" ? at + 2 : at + 1);
    const times = head.length === 0 || head.join() === "a" ? 1 : readWhole(head);
    const rest = tail.length === 0 ? 0 : readWhole(tail);
    if (times === undefined || rest === undefined || times >= scale || rest >= scale) return undefined;
    return times * scale + rest;
  }
  const small = readSmall(words);
  return small?.used === words.length ? small.value : undefined;
}
