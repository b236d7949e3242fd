import { wordsOf } from "./words.ts";

/** The words that Ringfence understands without a model. A flow's `phrases` add to them. */
export interface Phrases {
  /** Each is an agreement by itself. */
  yes: readonly string[];
  /** May stand beside a yes without changing it. */
  polite: readonly string[];
  /** Sounds of listening, which do not cut a required text off. */
  listening: readonly string[];
  repeat: readonly string[];
  startOver: readonly string[];
  cancel: readonly string[];
  person: readonly string[];
}

const list = (text: string): string[] => text.split(", ");

export const ENGLISH: Phrases = {
  // A bare "right" or "uh-huh" only shows that the caller is listening, and "yeah, right" is a no.
  // So is "that's okay", which is why "that's" is not a polite word by itself.
  yes: list(
    "yes, yeah, yep, yup, sure, okay, ok, correct, that's right, that is right, all right, alright, " +
      "i do, go ahead, of course, absolutely, agree, agreed, i agree, accept, i accept, " +
      "i accept the fee, i accept the terms, confirm, confirmed, i confirm, yes it is, yeah it is, " +
      "that's correct, that is correct, it is correct",
  ),
  polite: list("please, thanks, thank you, um, uh, oh, well, fine, that's fine, that is fine, sounds good"),
  listening: list(
    "uh huh, uhhuh, huh, mm, mmm, hmm, hm, mhm, mmhmm, aha, ah, ha, right, i see, got it, hello, hi",
  ),
  repeat: list("repeat that, repeat, say that again, say it again, come again, pardon"),
  startOver: list("start over, start again, from the beginning"),
  cancel: list("cancel, never mind, forget it"),
  person: list("person, human, operator, representative, agent, speak to someone, talk to someone"),
};

export const SPANISH: Phrases = {
  // "Bueno" answers a phone and "ya" shows that one is listening. "Así está bien" declines, as "that's okay" does.
  // A transcript often leaves the accent off "sí".
  yes: list(
    "sí, si, claro, claro que sí, claro que si, por supuesto, de acuerdo, estoy de acuerdo, vale, okay, ok, " +
      "correcto, es correcto, eso es, así es, exacto, adelante, acepto, lo acepto, confirmo, lo confirmo, confirmado",
  ),
  polite: list(
    "por favor, gracias, muchas gracias, pues, eh, este, bueno, bien, muy bien, está bien, perfecto",
  ),
  listening: list("ajá, aja, ujú, mm, mmm, hmm, mhm, ah, ya, ya veo, entiendo, entendido, hola, aló"),
  repeat: list("repita, repítalo, repite, repetir, otra vez, de nuevo, mande, cómo dijo"),
  startOver: list("empezar de nuevo, volver a empezar, desde el principio"),
  cancel: list("cancelar, olvídelo, olvídalo, déjelo, déjalo, no importa"),
  person: list("persona, operador, operadora, representante, agente, hablar con alguien"),
};

const LONGEST_PLAIN_ANSWER = 200;
/** Two hesitations in a row are a word of their own. */
const GRUNTED_NO = /\b(?:uh\W*(?:uh|oh)|mm-mm)\b/i;

/** Whether the text is these phrases, end to end, and nothing else. */
export function madeOf(text: string, phrases: readonly string[]): boolean {
  if (text.length > LONGEST_PLAIN_ANSWER || GRUNTED_NO.test(text)) return false;
  // Joined, as not every script puts spaces between its words. A phrase must still end where a word does.
  const words = wordsOf(text);
  const letters = words.join("");
  const ends = new Set(words.map((_, at) => words.slice(0, at + 1).join("").length));
  const wanted = phrases.map((phrase) => wordsOf(phrase).join("")).filter(Boolean);
  const reached = new Set([0]);
  for (const at of reached) {
    for (const phrase of wanted) {
      if (letters.startsWith(phrase, at) && ends.has(at + phrase.length)) reached.add(at + phrase.length);
    }
  }
  return reached.has(letters.length);
}

export function isQuestion(text: string): boolean {
  return /[?¿？؟]/.test(text);
}

/** A yes with nothing beside it but politeness. "Yes, but", "yes?" and "yes, 50" are not. */
export function isPlainYes(text: string, { yes, polite }: Phrases): boolean {
  // A symbol that is not a word, such as a thumb turned down, might mean anything.
  if (isQuestion(text) || /\p{S}/u.test(text)) return false;
  return madeOf(text, [...yes, ...polite]) && !madeOf(text, polite);
}

/** Nothing that asks the speaker to stop: silence, a murmur, or an early yes. */
export function isListening(text: string, { yes, polite, listening }: Phrases): boolean {
  return (
    !isQuestion(text.replace(/^\s*(hello|hi)\?/i, "")) && madeOf(text, [...yes, ...polite, ...listening])
  );
}
