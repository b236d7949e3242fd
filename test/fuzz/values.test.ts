import * as fc from "fast-check";
import {
  choice,
  code,
  date,
  digits,
  email,
  formatMoney,
  integer,
  list,
  money,
  optional,
  personName,
  phone,
  record,
  secret,
  text,
  time,
} from "ringfence";
import { describe, expect, test } from "vitest";
import { en, es, MONDAY } from "../values/speakers.ts";
import { anyJson, anyText, runs } from "./damage.ts";

const NUMBERS = `0 1 2 5 12 30 31 40 99 007 1985 2027 1,250 12.50 9999999999999999999999 ٤ ４ zero oh one two four
  nine twelve twenty forty hundred thousand million double triple point minus cero uno dos quince veinte cien mil`;
const FILLERS = `, . - / : ' and or no not sorry the a of is it's y o de el la perdón none constructor __proto__`;

const like = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const isDay = (value) => like(/^\d{4}-\d\d-\d\d$/)(value) && new Date(value).toISOString().startsWith(value);
const isEmail = like(/^[^\s@]+@[^\s@]+\.[^\s@]+$/);
const isColour = (value) => ["red", "dark red", "blue"].includes(value);
const colour = choice(["red", "dark red", "blue"]);

const DAYS = `today tomorrow yesterday next last this week month days ago in friday february march 29th first
  thirtieth 2027-02-30 2027-03-04 3/4/27 mañana pasado viernes febrero marzo próximo`;
const HOURS = `am pm noon midnight half quarter past to o'clock morning evening 14:30 9:05 24:00 las media tarde`;
const MAIL = `at dot com example jane underscore dash plus arroba punto @ J.Doe@Example.com a@b.co as in é İ`;
const NAMES = `Jane Doe O'Neil Núñez van der D-O-E spelled that's my name as in delta me llamo ß İ 李`;

/** `words` are what a caller might use for it. `asRaw` writes a value as a model would, where that differs. */
const TYPES = {
  digits: { value: digits(4), words: "1234 12:34", valid: like(/^[0-9]{4}$/) },
  integer: {
    value: integer({ min: -5, max: 500 }),
    words: "-0 -5 1e2 dozen",
    valid: (it) => Number.isInteger(it) && it >= -5 && it <= 500,
  },
  money: {
    value: money(),
    words: "$ $40 dollars cents dólares centavos con",
    valid: (it) => Number.isSafeInteger(it) && it > 0,
    asRaw: formatMoney,
  },
  date: { value: date(), words: DAYS, valid: isDay },
  "future date": {
    value: date({ when: "future" }),
    words: DAYS,
    valid: (it) => isDay(it) && it >= "2027-01-04",
  },
  "past date": { value: date({ when: "past" }), words: DAYS, valid: (it) => isDay(it) && it <= "2027-01-04" },
  time: { value: time(), words: HOURS, valid: like(/^([01]\d|2[0-3]):[0-5]\d$/) },
  "time between": {
    value: time({ between: ["09:00", "17:00"] }),
    words: HOURS,
    valid: (it) => like(/^\d\d:[0-5]\d$/)(it) && it >= "09:00" && it <= "17:00",
  },
  phone: {
    value: phone(),
    words: "plus + +44 202 555 0142 (202) 2025550142 +12025550142 extension",
    valid: like(/^\+[1-9]\d{6,14}$/),
  },
  email: { value: email(), words: MAIL, valid: isEmail },
  personName: { value: personName(), words: NAMES, valid: like(/^(?=.*\p{L})[^\p{Cc}]{1,100}$/u) },
  "keyed name": { value: personName({ keypad: true }), words: NAMES, valid: like(/^[^\p{Cc}]{1,100}$/u) },
  code: {
    value: code("A*-9"),
    words: "H X hotel as in ache HX-4 h74 dash ß",
    valid: like(/^[A-Z][A-Z0-9]-\d$/),
  },
  choice: { value: colour, words: "red dark blue but BLUE", valid: isColour },
  text: { value: text(), words: NAMES, valid: (it) => like(/\S/)(it) && it.length <= 1_000 },
  optional: { value: optional(email()), words: MAIL, valid: (it) => it === undefined || isEmail(it) },
  "list of choices": {
    value: list(colour, { max: 2 }),
    words: "red dark blue both",
    valid: (it) => [1, 2].includes(new Set(it).size) && it.length <= 2 && it.every(isColour),
  },
  "list of dates": {
    value: list(date(), { min: 0, max: 3 }),
    words: DAYS,
    valid: (it) => it.length <= 3 && it.every(isDay),
  },
  record: {
    value: record({ colour, zip: digits(2), day: optional(date()) }),
    words: `red blue red blue zip colour 12 40 ${DAYS}`,
    valid: (it) => isColour(it.colour) && like(/^\d\d$/)(it.zip) && (it.day === undefined || isDay(it.day)),
  },
};

const oneOf = (words) => fc.constantFrom(...words.split(/\s+/));

function turnsFor({ words }) {
  const word = fc.oneof(
    { weight: 8, arbitrary: oneOf(words) },
    { weight: 5, arbitrary: oneOf(NUMBERS) },
    { weight: 3, arbitrary: oneOf(FILLERS) },
    { weight: 1, arbitrary: anyText },
  );
  const phrase = fc
    .tuple(fc.array(word, { minLength: 1, maxLength: 6 }), fc.constantFrom(" ", " ", " ", ""))
    .map(([parts, gap]) => parts.join(gap));
  const part = fc.oneof(phrase, word, anyJson);
  const raw = fc.oneof(
    part,
    part,
    fc.array(part, { maxLength: 4 }),
    fc.dictionary(oneOf("colour zip day"), part),
  );
  const keys = fc.string({ unit: fc.constantFrom(..."00112233456789*"), minLength: 1, maxLength: 12 });
  const turn = fc.oneof(fc.record({ said: phrase }), fc.record({ raw }), fc.record({ keys }));
  return fc.array(turn, { minLength: 1, maxLength: 4 });
}

function rawOf(value, { said, keys, raw }, language) {
  if (said !== undefined) return value.fromWords(said, language);
  if (keys === undefined || !value.keypad) return raw;
  expect(["more", "full", "foreign"]).toContain(value.keypad.progress(keys));
  return value.keypad.read(keys, language);
}

const stored = (value) => (value === undefined ? undefined : JSON.parse(JSON.stringify(value)));
/** Each broke a parser in a longer search than the usual one. */
const FOUND = ["9999999999999999999999 cents", "ß", "Jane İ D-O-E", "\u0a01"];
const FIT_TO_SAY = /^(?!.*(undefined|NaN|Infinity|\[object)).*\S/s;

describe.each(Object.entries(TYPES))("%s", (_, type) => {
  const { value, valid, asRaw = (it) => it } = type;

  test("from any words, keys or JSON, gives a hint or a valid value that parses to itself", async () => {
    let accepted = 0;
    const property = fc.property(turnsFor(type), fc.constantFrom("en", "es"), (turns, locale) => {
      const language = { en, es }[locale];
      const setting = { language, now: MONDAY };
      let kept = null;
      for (const turn of turns) {
        const parsed = value.parse(stored(rawOf(value, turn, language)), { ...setting, kept });
        kept = stored(parsed.keep);
        if (!parsed.ok) {
          expect(parsed.hint).toMatch(FIT_TO_SAY);
          expect(parsed.question ?? "none").toMatch(FIT_TO_SAY);
          continue;
        }
        accepted++;
        expect(parsed.value).toSatisfy(valid);
        expect(stored(parsed.value)).toEqual(parsed.value);
        const again = value.parse(asRaw(parsed.value), setting);
        if (value.kind !== "name") expect(again).toEqual(parsed);
        // A word such as "Hi" is a name only when it is spelt, and a name all in capitals is recased.
        else if (again.ok) expect(again.value.toUpperCase()).toBe(parsed.value.toUpperCase());
        for (const say of [value.readBack, value.spell])
          if (say && value.kind !== "text") expect(say(parsed.value, language)).toMatch(FIT_TO_SAY);
      }
    });
    const examples = FOUND.map((said) => [[{ said }, { raw: said }], "en"]);
    await fc.assert(property, { ...runs(400), examples });
    expect(accepted).toBeGreaterThan(0);
  });
});

test("a name that begins with a ligature gets one capital", () => {
  expect(personName().parse("ﬂora").value).toBe("Flora");
});

test("a secret takes only a handle, and its hint never repeats what was sent", async () => {
  const pin = secret(digits(4));
  const refusal = pin.parse(null);
  const property = fc.property(fc.oneof(anyJson, fc.stringMatching(/^\d{1,5}$/)), (raw) => {
    expect(pin.parse(raw)).toEqual(refusal);
    expect(pin.parse({ secret: "handle", raw })).toEqual({ ok: true, value: { secret: "handle" } });
  });
  await fc.assert(property, runs(200));
});
