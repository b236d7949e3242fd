import { expect, test } from "vitest";
import { phone } from "../../src/core/values/phone.ts";
import { en, es, heard, keyed } from "./speakers.ts";

const us = phone();
const HINT = "must be a whole phone number, with its area code.";

test.each([
  ["(202) 555-0142", "+12025550142", en],
  ["202.555.0142", "+12025550142", en],
  ["1 202 555 0142", "+12025550142", en],
  ["555 555 0142", "+15555550142", en],
  ["two oh two, triple five, oh one forty-two", "+12025550142", en],
  ["one eight hundred five five five oh one hundred", "+18005550100", en],
  ["plus four four, two oh, seven nine four six, oh one double two", "+442079460122", en],
  ["+44 (0)20 7946 0122", "+442079460122", en],
  ["Tuesday at ten, and call me on 202-555-0142", "+12025550142", en],
  ["dos cero dos, cinco cincuenta y cinco, cero uno cuarenta y dos", "+12025550142", es],
  ["más uno, doscientos dos, quinientos cincuenta y cinco, cero uno cuatro dos", "+12025550142", es],
  [["my number is two oh two", "five five five", "oh one four two"], "+12025550142", en],
  [["202", "555 0142"], "+12025550142", en],
  [["310", "sorry, it's 202 555 0142"], "+12025550142", en],
  [["310", "555", "0"], HINT, en],
  ["555 0142", "What is the area code?", en],
  [["555 0142", "202"], "+12025550142", en],
  ["202 555 0142 3", HINT, en],
  ["not 202 555 0142", undefined, en],
  ["202 555 0142 or 202 555 0143", undefined, en],
  ["I was born in 1985", undefined, en],
  ["at ten thirty", undefined, en],
])("the number in %j is %j", (turns, expected, language) => {
  expect(heard(us, language, turns)).toBe(expected);
});

test("a part is kept with no question, and too many digits are dropped", () => {
  const setting = { language: en, now: 0, kept: "202" };
  expect(us.parse("555", setting)).toEqual({ ok: false, hint: HINT, keep: "202555" });
  expect(us.parse("55501423", setting)).toEqual({ ok: false, hint: HINT });
  expect(us.parse("9999999999")).toEqual({ ok: false, hint: HINT });
});

test("a number is read back in groups, with its country code only if it is abroad", () => {
  const gb = phone({ country: "GB" });
  expect(us.readBack("+12025550142", en)).toBe("2 0 2, 5 5 5, 0 1 4 2");
  expect(us.readBack("+442079460122", es)).toBe("más 4 4, 2 0, 7 9 4 6, 0 1 2 2");
  expect(heard(gb, en, ["020", "7946", "0122"])).toBe("+442079460122");
  for (const value of [us, gb])
    for (const language of [en, es])
      for (const number of ["+12025550142", "+15555550100", "+442079460122"])
        expect(heard(value, language, value.readBack(number, language))).toBe(number);
});

test("a keyed number is full at its last digit", () => {
  const keys = ["202555014", "2025550142", "1202555014", "12025550142"];
  expect(keys.map(us.keypad.progress)).toEqual(["more", "full", "more", "full"]);
  expect(keyed(us, en, "*442079460122")).toBe("+442079460122");
});

test("an unknown country is refused", () => {
  expect(() => phone({ country: "UK" })).toThrow('"UK" is unknown');
});
