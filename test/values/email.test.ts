import * as fc from "fast-check";
import { expect, test } from "vitest";
import { email } from "../../src/core/values/email.ts";
import { hear, LANGUAGES, ok, SEEDED, settingOf } from "./spelt-setting.ts";

const address = email();

test.each([
  ["en", "J.Doe@Example.com", "j.doe@example.com"],
  ["en", "j dot doe at example dot com", "j.doe@example.com"],
  ["en", "J DOT DOE AT EXAMPLE DOT COM", "j.doe@example.com"],
  ["en", "my email is jane underscore doe 42 at example dot org thanks", "jane_doe42@example.org"],
  ["en", "It's jane doe forty-two at example.com.", "janedoe42@example.com"],
  ["en", "J-A-N-E at example dot com", "jane@example.com"],
  ["en", "j a n e, at e x a m p l e, dot c o m", "jane@example.com"],
  ["en", "J as in juliet, D as in delta, at example dot com", "jd@example.com"],
  ["en", "juliet alpha november at example dot com", "jan@example.com"],
  ["en", "victor at example dot com", "victor@example.com"],
  ["en", "a double n a at example dot com", "anna@example.com"],
  ["en", "jane one oh one at example dot com", "jane101@example.com"],
  ["en", "you can reach me at jane dot doe at example dot com", "jane.doe@example.com"],
  ["en", "reach me at jane.doe@example.com, any time", "jane.doe@example.com"],
  ["en", "contact jane@example.com at noon", "jane@example.com"],
  ["en", "jane dot doe@example.com", "jane.doe@example.com"],
  ["en", "jane @ example.com", "jane@example.com"],
  ["en", "send it to jane plus bills at mail dot example dot org please", "jane+bills@mail.example.org"],
  ["en", "I'm Ana Ruiz, ana dash r at example dot com, born March 4th", "ana-r@example.com"],
  ["en", "jane dot dough, that's D O E, at example dot com", "jane.doe@example.com"],
  ["en", "um, jane doe, all one word, at example dot com I think", "janedoe@example.com"],
  ["en", "No, it's me at example dot com", "me@example.com"],
  ["en", "it's o'neil@example.com", "o'neil@example.com"],
  ["es", "j punto doe arroba example punto com", "j.doe@example.com"],
  ["es", "jota punto doe arroba example punto com", "j.doe@example.com"],
  ["es", "mi correo es ana guion bajo ruiz arroba example punto org, gracias", "ana_ruiz@example.org"],
  ["es", "Mi correo electrónico es josé guión pérez arroba example.com", "jose-perez@example.com"],
  ["es", "mándelo a ana treinta y dos arroba example punto com por favor", "ana32@example.com"],
  ["es", "es maría de la cruz, todo junto, arroba example punto com", "mariadelacruz@example.com"],
  ["es", "erre u i zeta arroba example punto com", "ruiz@example.com"],
  ["es", "be de Barcelona, uve doble, arroba example punto com", "bw@example.com"],
])("%s: %s", (locale, said, value) => {
  expect(hear(address, locale, said)).toEqual(ok(value));
  expect(address.parse(said, settingOf(locale))).toEqual(ok(value));
});

test.each([
  ["en", "I'll be at home at three"],
  ["en", "jane at example"],
  ["en", "can I find you at example dot com"],
  ["en", "it's not jane at example dot com"],
  ["en", "don't use jane@example.com"],
  ["en", "jane at example dot com or j dot doe at example dot org"],
  ["en", "jane@example.com, joe@example.com"],
  ["en", "jane dot dot doe at example dot com"],
  ["en", "jane@example.com@example.org"],
  ["es", "no es ana arroba example punto com"],
  ["es", "ana arroba example punto com o luis arroba example punto org"],
])("%s: no one address is in: %s", (locale, said) => {
  expect(address.fromWords(said, LANGUAGES[locale])).toBeUndefined();
  expect(address.parse(said, settingOf(locale)).ok).toBe(false);
});

test.each([
  "jay dot doe at example dot com",
  "B as in David, O, E at example dot com",
  "jane five oh at example dot com",
  "the real jane at example dot com",
])("asks for the spelling of: %s", (said) => {
  expect(hear(address, "en", said).question).toMatch(/spell/);
});

test("speaks both languages", () => {
  expect(address.readBack("j.doe@example.com", LANGUAGES.en)).toBe("j dot doe at example dot com");
  expect(address.readBack("a_b42@example.com", LANGUAGES.es)).toBe(
    "a guion bajo b 4 2 arroba example punto com",
  );
  expect(address.readBack("one@example.com", LANGUAGES.en)).toMatch(/^o n e at/);
  expect(address.spell("j.d@example.com", LANGUAGES.en)).toMatch(
    /^J as in juliet, dot, D as in delta, at, E as/,
  );
  expect(address.parse(7, settingOf("es")).hint).toBe("debe ser una dirección de correo.");
});

test.each(["en", "es"])("%s: a read-back and a spelling parse back", async (locale) => {
  const word = fc.oneof(
    fc.stringMatching(/^[a-z0-9]{1,6}$/),
    fc.constantFrom(
      "at",
      "dot",
      "one",
      "jay",
      "mike",
      "de",
      "y",
      "a",
      "o",
      "is",
      "punto",
      "no",
      "double",
      "um",
    ),
  );
  const local = fc.tuple(word, fc.constantFrom("", ".", "_", "-", "+"), word).map((parts) => parts.join(""));
  const domain = fc.constantFrom("example.com", "example.org", "mail2.example.org", "a-1.example.com");
  await fc.assert(
    fc.property(local, domain, (name, host) => {
      for (const say of [address.readBack, address.spell]) {
        const said = say(`${name}@${host}`, LANGUAGES[locale]);
        expect(address.parse(said, settingOf(locale)), said).toEqual(ok(`${name}@${host}`));
      }
    }),
    SEEDED,
  );
});
