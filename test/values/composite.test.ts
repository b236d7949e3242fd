import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FlowError } from "../../src/core/errors.ts";
import { languageFor } from "../../src/core/language.ts";
import { choice } from "../../src/core/values/choice.ts";
import { closest } from "../../src/core/values/closest.ts";
import { code } from "../../src/core/values/code.ts";
import { defineValue } from "../../src/core/values/define-value.ts";
import { digits } from "../../src/core/values/digits.ts";
import { email } from "../../src/core/values/email.ts";
import { list } from "../../src/core/values/list.ts";
import { money } from "../../src/core/values/money.ts";
import { personName } from "../../src/core/values/name.ts";
import { optional } from "../../src/core/values/optional.ts";
import { parseParams } from "../../src/core/values/params.ts";
import { record } from "../../src/core/values/record.ts";
import { secret } from "../../src/core/values/secret.ts";
import { text } from "../../src/core/values/text.ts";
import { hear, LANGUAGES, ok, SEEDED, settingOf } from "./spelt-setting.ts";

const toppings = list(choice(["ham", "olives", "green olives", "salt and pepper"]), { max: 3 });
const address = record({ street: text(), zip: digits(5) });

describe("list", () => {
  test.each([
    ["en", toppings, "I'd like ham, olives and green olives, please", ["ham", "olives", "green olives"]],
    ["en", toppings, "salt and pepper and ham", ["salt and pepper", "ham"]],
    ["en", toppings, "ham and ham", ["ham"]],
    ["en", list(money()), "forty dollars and five cents and $1,250", [4005, 125000]],
    ["en", list(digits(3)), "123, 456 and 789", ["123", "456", "789"]],
    ["en", list(code("AAA")), "H, X, D and A, B, C", ["HXD", "ABC"]],
    ["en", list(text()), "bread, and not butter", ["bread, and not butter"]],
    [
      "en",
      list(email()),
      "a at example dot com and b at example dot org",
      ["a@example.com", "b@example.org"],
    ],
    ["en", list(personName()), "Ana Ruiz, Luis Diaz and Eva Soto", ["Ana Ruiz", "Luis Diaz", "Eva Soto"]],
    ["es", list(personName()), "Ana Ruiz e Isabel Soto", ["Ana Ruiz", "Isabel Soto"]],
    ["es", list(code("A99")), "be treinta y dos y ce diez", ["B32", "C10"]],
  ])("%s: hears %$", (locale, type, said, value) => {
    expect(hear(type, locale, said)).toEqual(ok(value));
  });

  test("takes an array, one item or words", () => {
    expect(toppings.parse(["ham", "olives"])).toEqual(ok(["ham", "olives"]));
    expect(toppings.parse("ham")).toEqual(ok(["ham"]));
    expect(toppings.parse("ham, and olives")).toEqual(ok(["ham", "olives"]));
    expect(list(digits(2), { min: 0 }).parse("none")).toEqual(ok([]));
  });

  test("gives nothing for what is negated or in doubt", () => {
    for (const said of ["not ham and olives", "ham or olives", "hello"])
      expect(toppings.fromWords(said)).toBeUndefined();
  });

  test("says which item is wrong, and drops none", () => {
    expect(list(email()).parse("a@example.com and nonsense").hint).toBe(
      "has an item, number 2, that must be an email address.",
    );
    expect(toppings.parse([]).hint).toBe("must have at least one item.");
    expect(toppings.parse(Array(4).fill("ham"), settingOf("es")).hint).toBe(
      "debe tener como máximo 3 elementos.",
    );
  });

  test("an item's question is asked, and the other items wait", () => {
    const codes = list(code("A*"));
    expect(hear(codes, "en", "A1, B oh and C3").question).toMatch(/^About item number 2\. Is character/);
    expect(hear(codes, "en", "A1, B oh and C3", "zero")).toEqual(ok(["A1", "B0", "C3"]));
  });

  test("is read back, and keyed with stars", () => {
    expect(list(code("A9")).readBack(["A1", "B2", "C3"], LANGUAGES.es)).toBe("A 1, B 2 y C 3");
    expect(toppings.options).toHaveLength(4);
    expect(toppings.parse(toppings.keypad.read("2*1"))).toEqual(ok(["olives", "ham"]));
    expect(["1", "1*", "1*2*3", "*", "1**", "9"].map(toppings.keypad.progress)).toEqual([
      "more",
      "more",
      "full",
      "foreign",
      "foreign",
      "foreign",
    ]);
    expect(toppings.keypad.help(LANGUAGES.en)).toMatch(/star/);
    expect([money(), email()].map((item) => list(item).keypad)).toEqual([undefined, undefined]);
  });
});

describe("record", () => {
  test("asks for what is missing, and merges the answer", () => {
    const { question, keep } = address.parse({ street: "1 Main St" });
    expect(question).toBe("Could you tell me the zip?");
    const whole = ok({ street: "1 Main St", zip: "94110" });
    for (const answer of [{ zip: "94110", street: null }, "94110", 94110, "it's nine four one one oh"]) {
      expect(address.parse(answer, settingOf("en", keep))).toEqual(whole);
    }
    expect(keep).toEqual({ have: { street: "1 Main St" }, asked: "zip" });
  });

  test("words go to the part that was asked for", () => {
    expect(hear(address, "en", "my zip is 94110", "12345 Main Street")).toEqual(
      ok({ street: "12345 Main Street", zip: "94110" }),
    );
    const trip = record({ from: code("AAA"), to: code("AAA") });
    expect(hear(trip, "en", "S F O", "S F", "O", "J F K")).toEqual(ok({ from: "SFO", to: "JFK" }));
  });

  test("finds several parts in a sentence, and keeps values as they were parsed", () => {
    const gift = record({ to: email(), amount: money(), note: optional(code("AAA")) });
    const { keep } = gift.parse({ amount: "40" });
    expect(gift.parse("a@example.com", settingOf("en", keep))).toEqual(
      ok({ to: "a@example.com", amount: 4000 }),
    );
    const contact = record({ name: personName(), email: email() });
    const said = "I'm Ana Ruiz and my email is ana at example dot com";
    expect(hear(contact, "en", said)).toEqual(ok({ name: "Ana Ruiz", email: "ana@example.com" }));
    expect(contact.readBack({ name: "Ana", email: "a@example.com" }, LANGUAGES.en)).toBe(
      "name: Ana; email: a at example dot com",
    );
  });

  test("a wrong part is named, and the right ones are kept", () => {
    expect(
      record({ name: personName(), correo: email() }).parse({ name: "Ana", correo: "x" }, settingOf("es")),
    ).toEqual({
      ok: false,
      hint: "tiene una parte, correo, que debe ser una dirección de correo.",
      question: "El dato de correo debe ser una dirección de correo. Necesito este dato: correo.",
      keep: { have: { name: "Ana" }, asked: "correo" },
    });
    expect(address.parse({ city: "x" }).hint).toBe("takes only street and zip.");
  });
});

test("an optional value may be left out", () => {
  const maybe = optional(email());
  for (const raw of [undefined, null, "", "none", "Any time.", "no preference", "me da igual", "Ninguno"]) {
    expect(maybe.parse(raw)).toEqual(ok(undefined));
    expect(optional(personName()).parse(raw)).toEqual(ok(undefined));
  }
  expect(maybe.parse("x").ok).toBe(false);
  expect(parseParams({ email: maybe }, {})).toEqual(ok({}));
  expect([LANGUAGES.en, LANGUAGES.es].map((language) => maybe.readBack(undefined, language))).toEqual([
    "none",
    "ninguno",
  ]);
});

const SEAT = {
  kind: "seat",
  description: "A row and a letter.",
  parse: (said) =>
    /^\d+[A-F]$/.test(said)
      ? { value: said }
      : /^\d+$/.test(said)
        ? { question: "Which letter?" }
        : { hint: "must be a seat." },
};

describe("defineValue", () => {
  test("needs only a parse", () => {
    const seat = defineValue(SEAT);
    expect(hear(seat, "en", "12C.")).toEqual(ok("12C"));
    expect(hear(seat, "en", "12").question).toBe("Which letter?");
    expect(seat.fromWords("hello")).toBeUndefined();
    expect(list(seat).parse("1A and 2B")).toEqual(ok(["1A", "2B"]));
  });

  test("is translated, and is told where and when", () => {
    const translations = {
      "must be a seat.": "debe ser un asiento.",
      "Which letter?": "¿Qué letra?",
      "Key it.": "Márquelo.",
    };
    const setting = { language: languageFor("es", { timeZone: "Europe/Madrid", translations }), now: 7 };
    const seat = defineValue({ ...SEAT, keypad: { length: 2, help: "Key it.", read: (keys) => `${keys}A` } });
    expect(seat.parse("x", setting).hint).toBe("debe ser un asiento.");
    expect(seat.parse(12, setting).question).toBe("¿Qué letra?");
    expect([seat.keypad.help(setting.language), seat.keypad.progress("12"), seat.keypad.read("12")]).toEqual([
      "Márquelo.",
      "full",
      "12A",
    ]);
    const echo = defineValue({ ...SEAT, parse: (_, value) => ({ value }) });
    expect(echo.parse("x", setting)).toEqual(ok({ locale: "es", timeZone: "Europe/Madrid", now: 7 }));
  });
});

test.each([
  [() => list(secret(digits(4))), "cannot be a secret"],
  [() => list(digits), "must be a value type"],
  [() => list(optional(text())), "cannot be optional"],
  [() => list(text(), { min: 3, max: 2 }), "min 3 and max 2"],
  [() => record({}), "needs named parts"],
  [() => record({ pin: secret(digits(4)) }), '"pin" of record() cannot be a secret'],
  [() => optional(secret(digits(4))), "cannot be a secret"],
  [() => email("work"), "options must be an object"],
  [() => defineValue(), "expected object"],
  [() => defineValue({ ...SEAT, parse: undefined }), "parse must be a function"],
  [() => defineValue({ ...SEAT, kind: "digits" }), "kind is the name of a built-in type"],
  [() => defineValue({ ...SEAT, keypad: {} }), "keypad.help must be some words"],
  [() => defineValue({ ...SEAT, readback: String }), "readback"],
  [() => defineValue({ ...SEAT, parse: () => "12C" }).parse("x"), "must return { value }"],
  [() => defineValue({ ...SEAT, parse: () => ({ value: new Date(0) }) }).parse("x"), "a Date"],
])("a bad definition is refused by its cause: %$", (define, cause) => {
  expect(define).toThrow(FlowError);
  expect(define).toThrow(cause);
});

test("nothing that is said, sent or kept throws", async () => {
  const types = [
    email(),
    personName({ keypad: true }),
    code("A*-9"),
    toppings,
    list(code("**")),
    address,
    optional(email()),
  ];
  const word = fc.constantFrom(
    ..."at dot @ . , - a y de oh double as in that's my name is soy with Ana B 4 and not ß constructor __proto__".split(
      " ",
    ),
  );
  const said = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.array(word, { maxLength: 14, size: "max" }).map((words) => words.join(" ")),
  );
  await fc.assert(
    fc.property(said, fc.jsonValue(), fc.constantFrom("en", "es"), (words, json, locale) => {
      closest(words, ["Ana Ruiz", "AB-123", words.slice(1)]);
      for (const type of types) {
        hear(type, locale, words, words);
        type.parse(words, settingOf(locale, json));
        type.parse(json, settingOf(locale));
        type.keypad?.progress(words);
        type.keypad?.read(words);
      }
    }),
    SEEDED,
  );
});
