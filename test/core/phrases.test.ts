import * as fc from "fast-check";
import { expect, test } from "vitest";
import { languageFor } from "../../src/core/language.ts";
import { ENGLISH, isListening, isPlainYes } from "../../src/core/phrases.ts";

test.each([
  "Yes.",
  "YES!",
  " yeah ",
  "Yes, please.",
  "Um, yes, that’s right.",
  "Okay, go ahead.",
  "I accept the fee. Thank you.",
  "Yes, yes.",
  "Yes, it is.",
  "Yeah, that's fine.",
])("%j is a plain yes", (text) => {
  expect(isPlainYes(text, ENGLISH)).toBe(true);
});

test.each([
  "",
  "...",
  "No.",
  "Yes, but make it fifty.",
  "Yes but",
  "Yes, 50.",
  "Yes, ٥٠",
  "Yes... no.",
  "Yes?",
  "Is that right?",
  "Yeah, right.",
  "Uh-huh.",
  "That's okay, thanks.",
  "Oh, that's all right, thank you.",
  "It's okay.",
  "Uh-uh, okay.",
  "Uh oh, yes.",
  "Thank you.",
  "That's fine, I guess.",
  "I don't agree.",
  "I do not.",
  "Not sure.",
  "Yesterday.",
  "Yes 👎",
  "Yes нет",
  "Well, that is, um.",
  "yes ".repeat(500),
])("%j is not", (text) => {
  expect(isPlainYes(text, ENGLISH)).toBe(false);
});

test("any other word, anywhere, spoils a yes", async () => {
  const known = fc.array(fc.constantFrom(...ENGLISH.yes, ...ENGLISH.polite), { maxLength: 3 });
  const other = fc.constantFrom("no", "not", "but", "if", "wait", "never", "don't", "unless", "7", "nein");
  await fc.assert(
    fc.property(known, other, known, (before, word, after) => {
      expect(isPlainYes([...before, word, "yes", ...after].join(" "), ENGLISH)).toBe(false);
    }),
    { seed: 3 },
  );
});

test("a flow adds its own language, in any script and either Unicode form", () => {
  const phrases = languageFor("en", {
    timeZone: "UTC",
    phrases: { yes: ["sí", "de acuerdo", "हाँ", "はい"], polite: ["por favor"] },
  }).phrases;
  const judged = (...texts) => texts.map((text) => isPlainYes(text, phrases));
  expect(judged("¡Sí, por favor!", "Si\u0301.", "De acuerdo", "हाँ।", "はい。", "yes")).not.toContain(false);
  expect(judged("Sí, pero no", "si", "¿Sí", "por favor", "हा", "はい？", "はいえ")).not.toContain(true);
  expect(isPlainYes("sí", ENGLISH)).toBe(false);
});

test("murmurs are told from words that ask the speaker to stop", () => {
  const judged = (...texts) => texts.map((text) => isListening(text, ENGLISH));
  expect(judged("", "Uh-huh.", "Mm-hmm.", "Mhm", "Right, okay.", "Hello?", "I see.")).not.toContain(false);
  expect(judged("Stop.", "No.", "Wait!", "Huh?", "Uh-uh.", "Okay, but")).not.toContain(true);
});
