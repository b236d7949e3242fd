import { expect, test } from "vitest";
import { speakablePieces } from "../../src/voice/local/speech/speakable-text.ts";
import { loopLength } from "../../src/voice/local/speech/transcribe.ts";
import {
  containsPhrase,
  digitsOf,
  hasStrayWord,
  isOnlyNumber,
  respell,
  swapTeenAndTen,
} from "../../src/voice/local/speech/wording.ts";

test.each([
  ["Sixty-seven, eighty-nine.", "6789"],
  ["double five oh one", "5501"],
  ["triple 7, 2", "7772"],
  ["nineteen oh five", "1905"],
  ["twenty twelve", "2012"],
  ["six thousand seven hundred and eighty-nine", "6789"],
  ["67-89", "6789"],
])("%s is only the number %s", (text, digits) => {
  expect([isOnlyNumber(text), digitsOf(text)]).toEqual([true, digits]);
});

test.each([
  ["$40.05", "forty dollars and five cents"],
  ["$1,250.50", "one thousand, two hundred fifty dollars, fifty cents"],
  ["$40.00", "forty dollars"],
])("%s agrees with its spoken form, and is not a digit string", (written, spoken) => {
  expect(digitsOf(written)).toBe(digitsOf(spoken));
  expect([written, spoken].some(isOnlyNumber)).toBe(false);
});

test("a phrase is found only as whole words", () => {
  expect(containsPhrase("Recent transactions, please.", "recent transactions")).toBe(true);
  expect(containsPhrase("I know, yesterday", "no") || containsPhrase("yesterday", "yes")).toBe(false);
});

test("a loop is cut back to one round, but a digit said six times is left alone", () => {
  const rounds = (count: number, round: number[]): number[] => new Array(count).fill(round).flat();
  expect(loopLength(rounds(4, [5, 6, 7, 8, 9]))).toBe(15);
  expect(loopLength(rounds(6, [5, 6]))).toBe(0);
});

test.each([
  ["That’s Zoë’s café—isn’t it…", "That's Zoe's cafe, isn't it..."],
  ["It costs €1,250.50 😀", "It costs 1,250.50 euros"],
  ["Your code is 0 0 7.", "Your code is 0, 0, 7."],
  ["<b>one</b>\0two", "b one /b two"],
])("%s is spoken as %s", (text, spoken) => {
  expect(speakablePieces(text)).toEqual([spoken]);
});

test("a long text is cut at the ends of sentences, and loses nothing", () => {
  const text = "A fee of $2.50 applies to this transfer. ".repeat(30).trim();
  const pieces = speakablePieces(text);
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.every((piece) => piece.endsWith("transfer."))).toBe(true);
  expect(pieces.join(" ")).toBe(text);
});

test.each([
  ["By six, seven, eight, nine.", true],
  ["It's 6789", false],
  ["my PIN is 6789", false],
  ["not 6789", false],
])("whether %s has a stray word that may be a digit", (text, stray) => {
  expect(hasStrayWord(text)).toBe(stray);
});

test.each([
  ["I want to trans for money.", "transfer", "i want to transfer money"],
  ["yet", "yes", undefined],
  ["incorrect", "correct", undefined],
])("%s is respelt towards %s only when long and near", (text, phrase, respelt) => {
  expect(respell(text, phrase)).toBe(respelt);
});

test.each([
  ["Fifteen dollars.", "fifty dollars"],
  ["thirty dollars", "thirteen dollars"],
  ["fifty five dollars", undefined],
  ["twenty dollars", undefined],
])("the twin of %s is %s", (text, twin) => {
  expect(swapTeenAndTen(text)).toBe(twin);
});
