import * as fc from "fast-check";
import { expect, test } from "vitest";
import { code } from "../../src/core/values/code.ts";
import { hear, LANGUAGES, ok, SEEDED, settingOf } from "./spelt-setting.ts";

test.each([
  ["en", "AAA", "H as in hotel, X, D", "HXD"],
  ["en", "AAA", "H AS IN HOTEL X D", "HXD"],
  ["en", "AAA", "hotel x-ray delta", "HXD"],
  ["en", "AAA", "aitch double you bee", "HWB"],
  ["en", "AAA", "double X, D for David", "XXD"],
  ["en", "AAA", "hxd", "HXD"],
  ["en", "AAA", "BEE", "BEE"],
  ["en", "AAA", "H-X-D.", "HXD"],
  ["en", "AAA", "I have a code, it's H X D, I think", "HXD"],
  ["en", "AAA", "Oh, H X D for tomorrow", "HXD"],
  ["en", "AAA", "it's a H X D", "HXD"],
  ["en", "AAA", "H X A please", "HXA"],
  ["en", "AAA", "HXD, 2 tickets", "HXD"],
  ["en", "AAA", "H, X and D", "HXD"],
  ["en", "AA-999", "my code is AB123 and my zip is 94110", "AB-123"],
  ["en", "AA-999", "ab 123", "AB-123"],
  ["en", "AA-999", "oh kay dash double oh seven", "OK-007"],
  ["en", "AA 9999", "A B twelve thirty-four", "AB 1234"],
  ["en", "AA-999", "AB-1O3", "AB-103"],
  ["en", "***", "the letter O, zero, O as in oscar", "O0O"],
  ["en", "***", "A0O", "A0O"],
  ["en", "99-99", "No, it's one two three four", "12-34"],
  ["es", "AAA", "hache, equis, de", "HXD"],
  ["es", "AAA", "hache de hotel, equis y de", "HXD"],
  ["es", "AAA", "uve doble, i griega, be de Barcelona", "WYB"],
  ["es", "AAA", "be de vaca, ve corta, be larga", "VVB"],
  ["es", "AAA", "be de ce", "BDC"],
  ["es", "AAA", "doble ele, de de dedo", "LLD"],
  ["es", "AA-999", "el código de la reserva es jota ka guion cero treinta y dos, gracias", "JK-032"],
  ["es", "AAA", "No, es H X D", "HXD"],
])("%s %s: %s", (locale, pattern, said, value) => {
  expect(hear(code(pattern), locale, said)).toEqual(ok(value));
  expect(code(pattern).parse(said, settingOf(locale))).toEqual(ok(value));
});

test.each([
  ["en", "yes"],
  ["en", "YES"],
  ["en", "oh I see"],
  ["en", "one moment please"],
  ["en", "I have a question"],
  ["en", "I WANT THE BUS"],
  ["en", "my zip is 94110"],
  ["en", "it's not H X D"],
  ["en", "H X D or H X B"],
  ["es", "no es hache equis de"],
  ["es", "quiero cambiar la fecha de la cita"],
])("%s: no one code is in: %s", (locale, said) => {
  expect(code("AAA").fromWords(said, LANGUAGES[locale])).toBeUndefined();
});

test("an oh that could be either is asked about, and a short answer settles it", () => {
  expect(hear(code("A**"), "en", "B oh 7").question).toBe(
    "Is character number 2 the letter O, or the digit zero?",
  );
  for (const [answer, value] of [
    ["zero", "B07"],
    ["the letter", "BO7"],
    ["it's a number", "B07"],
    ["the letter O", "BO7"],
    ["C 1 2", "C12"],
  ]) {
    expect(hear(code("A**"), "en", "B oh 7", answer), answer).toEqual(ok(value));
  }
  expect(hear(code("A**"), "en", "B oh 7", "oh").question).toBeDefined();
  expect(hear(code("A**"), "en", "B oh oh", "zero", "oscar")).toEqual(ok("B0O"));
});

test("a letter that contradicts its example is asked about", () => {
  expect(hear(code("AAA"), "en", "H, X, B as in David").question).toMatch(
    /3 B as in bravo, or D as in delta\?$/,
  );
  expect(hear(code("AAA"), "en", "B as in David", "D", "X X")).toEqual(ok("DXX"));
  expect(hear(code("AAA"), "es", "hache, pe de Toledo, ce", "te")).toEqual(ok("HTC"));
});

test("a code may come in parts, and a whole one replaces them", () => {
  const booking = code("AAA-99");
  expect(hear(booking, "en", "it's H X")).toEqual({
    ok: false,
    hint: "must be 3 letters, then 2 digits.",
    keep: ["H", "X"],
  });
  expect(hear(booking, "en", "my code is HX", "D", "four oh")).toEqual(ok("HXD-40"));
  expect(hear(booking, "en", "H X", "A B C 1 2")).toEqual(ok("ABC-12"));
  expect(hear(booking, "en", "H X", "A B C", "1 2")).toEqual(ok("ABC-12"));
  expect(hear(booking, "es", "H X D 1 2 3")).toEqual({
    ok: false,
    hint: "debe tener 3 letras, luego 2 dígitos.",
  });
  expect(code("AAA").parse("bee").keep).toEqual(["B"]);
});

test("is read back and spelt", () => {
  expect(code("AA-99").readBack("HX-40", LANGUAGES.en)).toBe("H X, 4 0");
  expect(code("AA9").spell("HX4", LANGUAGES.en)).toBe("H as in hotel, X as in x-ray, 4");
  expect(code("AA").spell("HY", LANGUAGES.es)).toBe("H de hotel, i griega de yegua");
});

test("keys that are no code are never read as one", () => {
  const { keypad } = code("A*9");
  expect(["4", "42", "42507", "1", "44", "425077", "*"].map(keypad.progress)).toEqual([
    "more",
    "more",
    "full",
    "foreign",
    "foreign",
    "foreign",
    "foreign",
  ]);
  expect(code("**").parse(code("**").keypad.read("42")).ok).toBe(false);
  expect(keypad.help(LANGUAGES.en)).toMatch(/For H, press 4, then 2.*then zero/);
  expect(code("99-9").keypad.help(LANGUAGES.es)).toBe("Marque 3 dígitos. Al final, marque la tecla numeral.");
});

test.each(["", "AB", "A--9", "-A", "A".repeat(33), 7])("the pattern %j is refused", (pattern) => {
  expect(() => code(pattern)).toThrow(/^code\(/);
});

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALLOWED = { A: LETTERS, 9: "0123456789", "*": `${LETTERS}0123456789` };
const place = fc.constantFrom("A", "9", "*").chain((slot) =>
  fc.record({
    slot: fc.constant(slot),
    character: fc.constantFrom(...ALLOWED[slot]),
    gap: fc.constantFrom("", "", "", "-", " "),
  }),
);
const codes = fc.array(place, { minLength: 1, maxLength: 8 }).map((places) => {
  const written = (key) => places.map((it, at) => (at > 0 ? it.gap : "") + it[key]).join("");
  return { places, type: code(written("slot")), value: written("character") };
});

test.each(["en", "es"])("%s: a code, its read-back and its spelling parse back", async (locale) => {
  await fc.assert(
    fc.property(codes, ({ type, value }) => {
      for (const said of [type.readBack(value, LANGUAGES[locale]), type.spell(value, LANGUAGES[locale])]) {
        expect(type.parse(said, settingOf(locale)), said).toEqual(ok(value));
        expect(hear(type, locale, said), said).toEqual(ok(value));
      }
      expect(type.parse(value, settingOf(locale))).toEqual(ok(value));
    }),
    SEEDED,
  );
});

test("a keyed code comes back", async () => {
  const onKeys = ["ABC", "DEF", "GHI", "JKL", "MNO", "PQRS", "TUV", "WXYZ"];
  const keysOf = ({ slot, character }) => {
    const key = onKeys.findIndex((letters) => letters.includes(character));
    return key >= 0
      ? `${key + 2}${onKeys[key].indexOf(character) + 1}`
      : character + (slot === "*" ? "0" : "");
  };
  await fc.assert(
    fc.property(codes, ({ places, type, value }) => {
      const keys = places.map(keysOf).join("");
      for (let n = 1; n < keys.length; n++) expect(type.keypad.progress(keys.slice(0, n))).toBe("more");
      expect(type.keypad.progress(keys)).toBe("full");
      expect(type.parse(type.keypad.read(keys))).toEqual(ok(value));
    }),
    SEEDED,
  );
});
