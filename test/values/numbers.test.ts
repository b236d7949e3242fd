import * as fc from "fast-check";
import { choice, defineValue, digits, money, secret, text } from "ringfence";
import { expect, test } from "vitest";
import { languageFor } from "../../src/core/language.ts";
import { date } from "../../src/core/values/date.ts";
import { integer } from "../../src/core/values/integer.ts";
import { NUMBER_WORDS } from "../../src/core/values/number-words.ts";
import { phone } from "../../src/core/values/phone.ts";
import { time } from "../../src/core/values/time.ts";
import { en, es, heard, keyed, MONDAY } from "./speakers.ts";

test.each([
  ["cuarenta dólares con cinco centavos", 4_005, es],
  ["mil doscientos cincuenta", 125_000, es],
  ["cuarenta y cinco con cincuenta", 4_550, es],
  ["treinta y un dólares y treinta y un centavos", 3_131, es],
  ["un millón de dólares", 100_000_000, es],
  ["cuarenta coma cinco", 4_050, es],
  ["1.250,50", 125_050, es],
  ["1,250.50", 125_050, es],
  ["quiero hacer una transferencia de cien dólares a ahorros", 10_000, es],
  ["no, cuarenta dólares", 4_000, es],
  ["1.250", undefined, es],
  ["cuarenta pesos", undefined, es],
  ["no quiero cuarenta dólares", undefined, es],
  ["cuarenta o cincuenta dólares", undefined, es],
  ["un momento", undefined, es],
  ["send forty dollars from checking", 4_000, en],
  ["I'm customer 123456, send $40 on March 4th at half past two", 4_000, en],
  ["forty point oh five", 4_005, en],
  ["forty point 05", 4_005, en],
  ["forty, no, fifty dollars", undefined, en],
  ["I was born on the fourth of March eighty-five", undefined, en],
  ["the second one", undefined, en],
  ["forty to fifty dollars", undefined, en],
  ["forty dollars and two tickets", undefined, en],
  ["don't send forty dollars", undefined, en],
])("the amount in %j is %s cents", (words, cents, language) => {
  expect(heard(money(), language, words)).toBe(cents);
});

test("an amount is read back as a voice can say it, and heard again", async () => {
  expect([4_005, 101, 50, 125_000].map((it) => money().readBack(it, es))).toEqual([
    "40 dólares con 5 centavos",
    "un dólar con un centavo",
    "50 centavos",
    "1250 dólares",
  ]);
  const property = fc.property(
    fc.integer({ min: 1, max: 1e10 }),
    fc.constantFrom(en, es),
    (cents, language) => {
      expect(heard(money(), language, money().readBack(cents, language))).toBe(cents);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 300 });
});

test.each([
  ["doble cinco cero uno", "5501", es],
  ["un momento, es sesenta y siete ochenta y nueve", "6789", es],
  ["seis mil setecientos ochenta y nueve", "6789", es],
  ["6789 o 6788", undefined, es],
  ["no es 6789", undefined, es],
  ["uno dos", "debe tener 4 dígitos.", es],
  ["it's 6789, and send a thousand dollars", "6789", en],
  ["not 6789", undefined, en],
  [["six seven", "eight", "nine"], "6789", en],
  [["six seven", "1234"], "1234", en],
])("the four digits in %j are %j", (turns, expected, language) => {
  expect(heard(digits(4), language, turns)).toBe(expected);
});

test("too few digits are kept, too many are not, and a part of a secret never is", () => {
  const [hint, setting] = ["must be 4 digits.", { language: en, now: 0, kept: "67" }];
  expect(digits(4).parse("67")).toEqual({ ok: false, hint, keep: "67" });
  expect(digits(4).parse("890", setting)).toEqual({ ok: false, hint });
  expect(secret(digits(4)).parse("8", setting)).toEqual({ ok: false, hint });
  expect(secret(digits(4)).parse("8", { language: es, now: 0 }).hint).toBe("debe tener 4 dígitos.");
  expect([digits(6).pauseMs, digits(7).pauseMs, digits(4).readBack("0012", en)]).toEqual([
    undefined,
    1_200,
    "0 0 1 2",
  ]);
});

const account = choice(["checking", "savings", "jointSavings"]);
const translations = {
  checking: ["cuenta corriente", "cheques"],
  savings: "ahorros",
  "joint savings": "ahorros en común",
};
const bank = languageFor("es", { timeZone: "UTC", translations });

test.each([
  ["de mi cuenta corriente, la de cheques", "checking"],
  ["Ahorros en comun", "jointSavings"],
  ["no, ahorros", "savings"],
  ["cheques no, ahorros", "savings"],
  ["no quiero ahorros", undefined],
  ["cheques o ahorros", undefined],
])("the choice in Spanish %j is %s", (words, option) => {
  expect(heard(account, bank, words)).toBe(option);
});

test("a translated option is parsed and read back", () => {
  const setting = { language: bank, now: 0 };
  expect(account.parse("Cheques", setting).value).toBe("checking");
  expect(account.parse("x", setting).hint).toBe("debe ser cuenta corriente, ahorros o ahorros en común.");
  expect(account.readBack("checking", bank)).toBe("cuenta corriente");
  expect(account.parse("joint savings").ok).toBe(false);
  expect(choice(["sí", "no"]).parse("x").hint).toBe("must be sí or no.");
});

test.each([
  ["four", 4, en],
  ["just one", 1, en],
  ["a hundred and twenty-five", 125, en],
  ["1,250", 1_250, en],
  ["a dozen", 12, en],
  ["none", 0, en],
  ["minus five", -5, en],
  ["-5", -5, en],
  ["a table for four at seven thirty on March 4th", 4, en],
  ["two tickets at forty dollars", 2, en],
  ["three thousand", "must be a whole number from minus 10 to 2000.", en],
  ["two or three", undefined, en],
  ["not four", undefined, en],
  ["two and a half", undefined, en],
  ["2.5", undefined, en],
  ["twelve fifty", undefined, en],
  ["the blue one", undefined, en],
  ["one moment", undefined, en],
  ["una mesa para cuatro a las ocho y media", 4, es],
  ["una persona", 1, es],
  ["solo una", 1, es],
  ["doscientas treinta y una", 231, es],
  ["al menos cinco", undefined, es],
  ["quiero una cita", undefined, es],
])("the whole number in %j is %j", (words, expected, language) => {
  expect(heard(integer({ min: -10, max: 2_000 }), language, words)).toBe(expected);
});

test("a whole number keeps to its bounds, by any route", () => {
  const guests = integer({ max: 12 });
  for (const raw of [-1, 13, 1.5, "1.5", "1e1", "", null, true, [4]])
    expect(guests.parse(raw).ok).toBe(false);
  expect(["1", "2", "12", "*"].map(guests.keypad.progress)).toEqual(["more", "full", "full", "foreign"]);
  expect(keyed(integer({ min: -9 }), en, "*5")).toBe(-5);
  expect(() => integer({ min: 5, max: 4 })).toThrow("min (5) is above max (4)");
  expect(() => integer({ max: 1.5 })).toThrow("max is 1.5");
});

test("the number words have both languages, with and without accents", () => {
  for (const word of ["nine", "hundred", "dieciséis", "dieciseis", "quinientas", "mil"])
    expect(NUMBER_WORDS).toContain(word);
});

test("no words, in any order and after any answer, make a value throw or keep what is not JSON", async () => {
  const values = [digits(4), money(), account, text(), integer(), time(), phone(), date()];
  values.push(date({ when: "past" }), date({ when: "future" }));
  const word = fc.constantFrom(
    ...`a and the of at in to past half next last from ago after week weeks month years days tuesday march february today
      first one twenty thousand oh double plus pm morning noon dollars , 0 4 29 31 99 999 1985 3/4 10:30 0000-00-00
      el de la las y una mil hace en menos mañana martes marzo semana año constructor`.split(/\s+/),
  );
  const turn = fc.oneof(
    fc.string({ unit: "binary" }),
    ...Array(4).fill(fc.array(word, { maxLength: 6 }).map((it) => it.join(" "))),
  );
  const property = fc.property(
    fc.array(turn, { maxLength: 3 }),
    fc.jsonValue(),
    fc.constantFrom(en, es),
    (turns, json, language) => {
      for (const value of values) {
        let kept = json;
        value.parse(json);
        for (const said of turns) {
          value.parse(value.fromWords(said, language), { language, now: MONDAY, kept });
          const parsed = value.parse(said, { language, now: MONDAY, kept });
          expect(JSON.parse(JSON.stringify(parsed))).toStrictEqual(parsed);
          if (value.kind !== "text") expect(JSON.stringify(parsed)).not.toMatch(/undefined|NaN/);
          kept = parsed.keep;
        }
      }
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 500 });
});

test("a text longer than any turn gives nothing", () => {
  for (const value of [digits(4), money(), account, integer(), date(), time(), phone()])
    expect(value.fromWords(`savings tomorrow at 3 pm, $40 ${"uh ".repeat(100_000)}`)).toBeUndefined();
});

test.each([date, time, integer, phone])("a misspelt option is refused by name", (maker) => {
  expect(() => maker({ lable: "day" })).toThrow(`${maker.name}() has no option "lable"`);
});

test("a type of one's own cannot ask for a pause that no state can have", () => {
  const seat = { kind: "seat", description: "A seat.", parse: (value) => ({ value }), pauseMs: 6_000 };
  expect(() => defineValue(seat)).toThrow("pauseMs must be a whole number from 200 to 5000");
});

test("an overdrawn balance is said with one minus, and a part of a cent is refused, in each language", () => {
  expect([en, es].map((language) => money().readBack(-4_005, language))).toEqual([
    "-$40.05",
    "menos 40 dólares con 5 centavos",
  ]);
  for (const language of [en, es]) expect(() => money().readBack(0.5, language)).toThrow(/whole cents/);
});
