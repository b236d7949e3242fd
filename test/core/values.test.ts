import * as fc from "fast-check";
import { choice, digits, formatMoney, money, text } from "ringfence";
import { expect, test } from "vitest";

const heard = (value, words) => {
  const raw = value.fromWords(words);
  return raw === undefined ? undefined : value.parse(raw).value;
};

test.each([
  ["$40", 4_000],
  ["40", 4_000],
  ["Forty dollars and five cents.", 4_005],
  ["1,250.50", 125_050],
  ["$1,250.50 please", 125_050],
  ["I'd like to send a hundred and twenty-five dollars", 12_500],
  ["twenty five hundred", 250_000],
  ["two thousand and five dollars", 200_500],
  ["one thousand two hundred fifty dollars and fifty cents", 125_050],
  ["forty dollars fifty", 4_050],
  ["$40 and 5 cents", 4_005],
  ["$40 dollars", 4_000],
  ["a dollar", 100],
  ["fifty cents", 50],
  ["forty point five", 4_050],
  ["nineteen point nine nine", 1_999],
  ["5 thousand", 500_000],
  ["twelve fifty", undefined],
  ["forty or fifty dollars", undefined],
  ["$40 $50", undefined],
  ["forty dollars, no, fifty dollars", undefined],
  ["not forty dollars", undefined],
  ["minus five dollars", undefined],
  ["-5", undefined],
  ["40 euros", undefined],
  ["5k", undefined],
  ["1.234", undefined],
  ["40,50", undefined],
  ["half of it", undefined],
  ["wait one second", undefined],
  ["dollars", undefined],
  ["", undefined],
])("the amount in %j is %s cents", (words, cents) => {
  expect(heard(money(), words)).toBe(cents);
});

test.each([0, "0.00", -5, "1e3", 1e21, 0.1 + 0.2, "12,34", "", null, {}, ["5"], true])(
  "%j is no amount",
  (raw) => {
    expect(money().parse(raw).ok).toBe(false);
  },
);

test("every amount survives being written, said and keyed, to the cent", async () => {
  const value = money();
  const property = fc.property(fc.integer({ min: 1, max: 99_999_999_999 }), (cents) => {
    expect(heard(value, formatMoney(cents))).toBe(cents);
    expect(value.parse(cents / 100).value).toBe(cents);
    expect(
      value.parse(value.keypad.read(formatMoney(cents).replace(/[$,]/g, "").replace(".", "*"))).value,
    ).toBe(cents);
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});

test.each([
  ["6 7 8 9", "6789"],
  ["My ID is six, seven, eight, nine.", "6789"],
  ["sixty-seven eighty-nine", "6789"],
  ["6,789", "6789"],
  ["six thousand seven hundred and eighty nine", "6789"],
  ["double five oh one", "5501"],
  ["0012", "0012"],
  ["one moment, it is 6789", "6789"],
  ["6789 or 6788", undefined],
  ["6 7 8 9 0", undefined],
  ["678", undefined],
  ["hello", undefined],
])("the four digits in %j are %s", (words, id) => {
  expect(heard(digits(4), words)).toBe(id);
});

test.each([
  ["From my Checking account.", "checking"],
  ["joint savings", "jointSavings"],
  ["not checking, savings", undefined],
  ["checking or savings", undefined],
  ["not checking", undefined],
])("the choice in %j is %s", (words, option) => {
  expect(heard(choice(["checking", "savings", "jointSavings"]), words)).toBe(option);
});

test("no words and no JSON make a value throw", async () => {
  const values = [digits(4), money(), choice(["a", "b"]), text()];
  const words = fc.array(
    fc.constantFrom(
      ..."a and point hundred thousand twenty one oh double $ 5 .5 dollars cents constructor".split(" "),
    ),
  );
  const property = fc.property(
    fc.oneof(
      fc.string({ unit: "binary" }),
      words.map((all) => all.join(" ")),
    ),
    fc.jsonValue(),
    (said, raw) => {
      for (const value of values) {
        expect(typeof value.parse(raw).ok).toBe("boolean");
        expect(["string", "undefined"]).toContain(typeof value.fromWords(said));
      }
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 1_000 });
});
