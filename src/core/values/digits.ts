import { FlowError } from "../errors.ts";
import { wordsOf } from "../words.ts";
import { readSmall, readWhole, SCALES } from "./number-words.ts";
import type { Value, ValueOptions } from "./value.ts";

const REPEATS = new Map([
  ["double", 2],
  ["triple", 3],
]);

/** The runs of digits in a transcript: "it's double five oh, sixty-seven" gives one run, 55067. */
function digitRuns(text: string): string[] {
  const words = wordsOf(text);
  const firstNumber = words.findIndex((_, at) => readSmall(words.slice(at)));
  if (words.some((word) => SCALES.has(word))) {
    const whole = readWhole(words.slice(Math.max(0, firstNumber)));
    return whole === undefined ? [] : [String(whole)];
  }
  const runs = [""];
  let times = 1;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    const small = readSmall(words.slice(at));
    const said = small ? String(small.value) : /^(oh|o)$/.test(word) ? "0" : word.replace(/[.,]/g, "");
    at += small ? small.used - 1 : 0;
    if (/^\d+$/.test(said)) runs.push(runs.pop() + said.repeat(times));
    else if (!REPEATS.has(word)) runs.push("");
    times = REPEATS.get(word) ?? 1;
  }
  return runs.filter(Boolean);
}

/**
 * Exactly `length` digits, as a string, so that leading zeros stay.
 *
 * @example params: { id: digits(6, { label: "customer number" }) }
 */
export function digits(length: number, options: ValueOptions = {}): Value<string> {
  if (!Number.isInteger(length) || length < 1 || length > 32) {
    throw new FlowError(`digits(${length}): the length must be a whole number from 1 to 32.`);
  }
  const pattern = `^[0-9]{${length}}$`;
  return {
    ...options,
    kind: "digits",
    length,
    schema: { type: "string", pattern, description: `Exactly ${length} digits, as the caller gave them.` },
    parse(raw) {
      const text = typeof raw === "string" || typeof raw === "number" ? String(raw) : "";
      const value = text.replace(/(?<=\d)[\s-]+(?=\d)/g, "").trim();
      return new RegExp(pattern).test(value)
        ? { ok: true, value }
        : { ok: false, hint: `must be ${length} ${length === 1 ? "digit" : "digits"}.` };
    },
    fromWords(text) {
      const runs = digitRuns(text);
      const whole = runs.filter((run) => run.length === length);
      if (whole.length > 0) return new Set(whole).size === 1 ? whole[0] : undefined;
      return runs.length === 1 ? runs[0] : undefined;
    },
    keypad: {
      progress: (keys) => (!/^\d/.test(keys) ? "foreign" : keys.length >= length ? "full" : "more"),
      read: (keys) => keys,
    },
  };
}
