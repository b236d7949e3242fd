import { unaccented } from "../../../core/values/transcript.ts";
import { inWords } from "../../spanish/in-words.ts";

/** Flite's time and memory grow faster than the length of what it is given at once. */
const MOST_WORDS = 30;
const MOST_LETTERS = 30;

const VOWELS: Record<string, string> = { a: "aa", e: "eh", i: "iy", o: "ow", u: "uw" };
const UNSTRESSED = new Set("a al con de del el en la las le les lo los me o por que se su sus y".split(" "));

/** Latin American sounds as the nearest English phones. The first rule that fits at a letter applies. */
const RULES: [RegExp, string][] = [
  [/ch/y, "ch"],
  [/ll|y(?=[aeiouáéíóú])|^hi(?=[aeoáéó])/y, "y"],
  [/qu(?=[eiéí])|qu?|c(?![eiéí])|k/y, "k"],
  [/gu(?=[eiéí])|g(?![eiéí])/y, "g"],
  [/[gj]/y, "hh"],
  [/[csz]|^x/y, "s"],
  [/x/y, "k s"],
  [/ñ/y, "n y"],
  [/[bv]/y, "b"],
  [/(?<=[aeiouáéíóú])d(?=[aeiouáéíóú]|$)/y, "dh"],
  [/rr?/y, "r"],
  [/h/y, ""],
  // A weak vowel beside another is a glide, and has no syllable of its own.
  [/i(?=[aeouáéóú])|(?<=[aeoáéó])y|(?<=[aeoáéó])i/y, "y"],
  [/[uü](?=[aeioáéíóy])|(?<=[aeoáéó])u/y, "w"],
  [/y/y, "i"],
  [/ü/y, "u"],
];

function soundsOf(word: string): string[] {
  const sounds: string[] = [];
  for (let at = 0; at < word.length; ) {
    const rule = RULES.find(([pattern]) => {
      pattern.lastIndex = at;
      return pattern.test(word);
    });
    sounds.push(rule?.[1] ?? word.charAt(at));
    at = rule?.[0].lastIndex ?? at + 1;
  }
  return sounds.filter(Boolean);
}

/**
 * A Spanish word in Flite's phones, with 1 on the stressed vowel.
 *
 * @example spanishPhones("jueves") // "hh w eh1 b eh0 s"
 */
export function spanishPhones(word: string): string {
  const sounds = soundsOf(word);
  const vowelOf = (sound: string): string | undefined => VOWELS[unaccented(sound)];
  const vowels = sounds.flatMap((sound, at) => (vowelOf(sound) ? [at] : []));
  const byRule = UNSTRESSED.has(word)
    ? undefined
    : (vowels.at(/[aeiouns]$/.test(word) ? -2 : -1) ?? vowels[0]);
  const stressed = vowels.find((at) => /[áéíóú]/.test(sounds[at] ?? "")) ?? byRule;
  // Flite finds syllables by their vowels.
  if (vowels.length === 0) return sounds.length > 0 ? `eh0 ${sounds.join(" ")}` : "";
  return sounds
    .map((sound, at) => (vowels.includes(at) ? `${vowelOf(sound)}${Number(at === stressed)}` : sound))
    .join(" ")
    .replace(/aa(\d) y(?! [aeiou])/g, "ay$1")
    .replace(/eh(\d) y(?! [aeiou])/g, "ey$1")
    .replace(/ow(\d) y(?! [aeiou])/g, "oy$1")
    .replace(/aa(\d) w(?! [aeiou])/g, "aw$1");
}

/** A Spanish text as SSML for Flite, a clause at a time. It holds only phones, so no text can become markup. */
export function spanishSsml(text: string): string[] {
  const plain = inWords(text)
    .toLowerCase()
    .replace(/[^áéíóúüñ]/gu, (letter) => letter.normalize("NFKD").replace(/\p{M}/gu, ""));
  return plain.split(/[.,;:?!]/).flatMap((clause) => {
    const words = (clause.match(new RegExp(`[a-záéíóúüñ]{1,${MOST_LETTERS}}`, "g")) ?? [])
      .map(spanishPhones)
      .flatMap((phones) => (phones ? [`<phoneme ph="${phones}">word</phoneme>`] : []));
    return Array.from({ length: Math.ceil(words.length / MOST_WORDS) }, (_, at) =>
      words.slice(at * MOST_WORDS, (at + 1) * MOST_WORDS).join(" "),
    );
  });
}
