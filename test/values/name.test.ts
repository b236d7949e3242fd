import * as fc from "fast-check";
import { expect, test } from "vitest";
import { personName } from "../../src/core/values/name.ts";
import { hear, LANGUAGES, ok, SEEDED, settingOf } from "./spelt-setting.ts";

const name = personName();

test.each([
  ["en", "Ana Ruiz", "Ana Ruiz"],
  ["en", "ana ruiz", "Ana Ruiz"],
  ["en", "MY NAME IS ANA RUIZ", "Ana Ruiz"],
  ["en", "my name is Ana Ruiz", "Ana Ruiz"],
  ["en", "this is Ana Ruiz, born March 4th", "Ana Ruiz"],
  ["en", "this is ana ruiz born march fourth", "Ana Ruiz"],
  ["en", "I'm Ana Ruiz and I'd like to book an appointment", "Ana Ruiz"],
  ["en", "hi i'm calling to cancel my name is ana ruiz march fourth nineteen eighty", "Ana Ruiz"],
  ["en", "Hi, this is Ana Ruiz. I need to see Dr. Lee on Tuesday.", "Ana Ruiz"],
  ["en", "Good morning, it's Mrs. Ana Ruiz calling", "Ana Ruiz"],
  ["en", "Yes, Ana Ruiz, thank you.", "Ana Ruiz"],
  ["en", "Ana Ruiz, March 4th, 1980", "Ana Ruiz"],
  ["en", "Ana Ruiz March 4 1980", "Ana Ruiz"],
  ["en", "first name Ana, last name Ruiz", "Ana Ruiz"],
  ["en", "My first name is Ana and my last name is R-U-I-Z", "Ana Ruiz"],
  ["en", "I'm Ana Ruiz, Main Street branch", "Ana Ruiz"],
  ["en", "Ana Ruiz, H X D", "Ana Ruiz"],
  ["en", "my name is al green", "Al Green"],
  ["es", "ana ruiz cuatro de marzo", "Ana Ruiz"],
  ["en", "R U I Z", "Ruiz"],
  ["en", "romeo uniform india zulu", "Ruiz"],
  ["en", "A-N-A R-U-I-Z", "Ana Ruiz"],
  ["en", "Ruis, that's R-U-I-Z", "Ruiz"],
  ["en", "Ana Reese, that's spelled R U I Z, I think", "Ana Ruiz"],
  ["en", "Anna Ruis, A N A R U I Z", "Ana Ruiz"],
  ["en", "Anna, A-N-A, Ruiz", "Ana Ruiz"],
  ["en", "Ana, R U I Z", "Ana Ruiz"],
  ["en", "Mike, M I K E", "Mike"],
  ["en", "Victor Oscar", "Victor Oscar"],
  ["en", "Will Smith", "Will Smith"],
  ["en", "April Smith", "April Smith"],
  ["en", "An Nguyen", "An Nguyen"],
  ["en", "My name is Minh Do", "Minh Do"],
  ["en", "This is John F. Kennedy", "John F Kennedy"],
  ["en", "mary-jane o'neil", "Mary-Jane O'Neil"],
  ["en", "I am Pieter van der Berg", "Pieter van der Berg"],
  ["en", "my name is Анна Иванова", "Анна Иванова"],
  ["en", "王伟", "王伟"],
  ["en", "محمد علي", "محمد علي"],
  ["es", "me llamo Ana Ruiz", "Ana Ruiz"],
  ["es", "soy ana ruiz y quiero una cita", "Ana Ruiz"],
  ["es", "Buenos días, soy María de la Cruz, nací el 4 de marzo", "María de la Cruz"],
  ["es", "mi nombre es josé núñez del cuatro de marzo", "José Núñez"],
  ["es", "Me llamo Ana y mi apellido es Ruiz", "Ana Ruiz"],
  ["es", "Ana Ruis, se escribe erre u i zeta", "Ana Ruiz"],
  ["es", "José Peña, pe e eñe a", "José Peña"],
  ["es", "No, soy Fernando Ruiz", "Fernando Ruiz"],
])("%s: %s", (locale, said, value) => {
  expect(hear(name, locale, said)).toEqual(ok(value));
  expect(name.parse(said, settingOf(locale))).toEqual(ok(value));
});

test.each([
  "José Ortega y Gasset",
  "J. R. Smith",
  "Martin King Jr.",
  "He Wei",
  "DeShawn McDonald",
  "प्रिया शर्मा",
])("%s is taken as a model wrote it", (written) => expect(name.parse(written)).toEqual(ok(written)));

test.each([
  ["en", "I'm calling about my appointment"],
  ["en", "i'm having chest pains"],
  ["en", "i'm diabetic"],
  ["en", "I'm Ana's mother"],
  ["en", "This is ridiculous."],
  ["en", "yes"],
  ["en", "Yes."],
  ["en", "Thank you"],
  ["en", "what are your hours"],
  ["en", "Next Tuesday"],
  ["en", "March 4th"],
  ["en", "March"],
  ["en", "I see"],
  ["en", "operator"],
  ["en", "Dr. Lee"],
  ["en", "Parking?"],
  ["en", "I'm not Ana Ruiz"],
  ["en", "my name is not Ana Ruiz"],
  ["en", "her name is Ana Ruiz"],
  ["en", "Ana Ruiz or Ana Diaz"],
  ["en", "I'm Ana Ruiz and this is Luis Diaz"],
  ["en", "7849"],
  ["es", "sí"],
  ["es", "quiero una cita"],
  ["es", "soy paciente de la clínica"],
  ["es", "¿cuál es el horario?"],
  ["es", "no soy Ana Ruiz"],
  ["es", "Ana Ruiz y Luis Díaz"],
])("%s: no one name is in: %s", (locale, said) => {
  expect(name.fromWords(said, LANGUAGES[locale])).toBeUndefined();
});

test.each(["yes", "I'm calling about my appointment", "7849", "", "a".repeat(101), null, {}])(
  "%j is refused",
  (raw) => {
    expect(name.parse(raw)).toEqual({ ok: false, hint: "must be a person's name." });
  },
);

test("a remark on the spelling gets a question, whose answer mends that word", () => {
  expect(hear(name, "en", "I'm Sara Jones with an H").question).toMatch(/spell/);
  expect(hear(name, "en", "I'm Sara Jones with an H", "S A R A H")).toEqual(ok("Sarah Jones"));
  expect(hear(name, "es", "Ana Ruis, con zeta", "erre u i zeta")).toEqual(ok("Ana Ruiz"));
  expect(hear(name, "en", "Ana Biaz, B as in David, I A Z", "D I A Z")).toEqual(ok("Ana Diaz"));
});

test("a last name can be keyed only where that is allowed", () => {
  const keyed = personName({ keypad: true });
  expect(name.keypad).toBeUndefined();
  expect(keyed.parse(keyed.keypad.read("7849"))).toEqual(ok("7849"));
  expect(keyed.readBack("7849", LANGUAGES.en)).toBe("7 8 4 9");
  expect(["7", "7149", "2".repeat(21)].map((keys) => keyed.parse(keys).ok)).toEqual([false, false, false]);
  expect(["0", "78", "2".repeat(20)].map(keyed.keypad.progress)).toEqual(["foreign", "more", "full"]);
  expect(() => personName({ keypad: "yes" })).toThrow("keypad must be true or false");
  expect(() => personName({ lable: "x" })).toThrow('no option "lable"');
});

test.each(["en", "es"])("%s: a read-back and a spelling parse back", async (locale) => {
  const word = fc.stringMatching(/^[A-Z][a-z]{2,6}[qxk]$/);
  const names = fc.tuple(word, fc.constantFrom(" ", "-", " O'"), word).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(names, (value) => {
      for (const say of [name.readBack, name.spell]) {
        expect(name.parse(say(value, LANGUAGES[locale]), settingOf(locale))).toEqual(ok(value));
      }
    }),
    SEEDED,
  );
});
