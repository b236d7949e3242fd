import { unaccented } from "../core/values/transcript.ts";

const DEEDS =
  "sent|transferred|paid|booked|scheduled|rescheduled|cancell?ed|refunded|processed|submitted|updated|changed|moved|verified|confirmed|completed|placed";
const CLAIM = new RegExp(
  `\\b(?:(?:i|we)(?:['’]ve| have)|(?:has|have|['’]s) been|you(?:['’]re| are)|is now) (?:(?:now|just|already|successfully) )?(?:${DEEDS})\\b|\\b(?:all set|(?:it|that)(?:['’]s| is) (?:all )?done|is (?:now )?complete)\\b|^done\\b`,
  "i",
);
const DEED = new RegExp(`\\b(?:${DEEDS}|done)\\b`, "i");

// Matched without accents, which `\b` does not count as letters.
const HECHOS =
  "(?:(?:envi|pag|reserv|agend|reagend|program|reprogram|cancel|anul|reembols|proces|tramit|actualiz|cambi|verific|confirm|complet|realiz|registr)ad|(?:transfer|mov)id|hech)[oa]s?";
const SPANISH_CLAIM = new RegExp(
  `(?<!\\b(?:no|nada|nunca|si) (?:(?:se|le|les|lo|la|los|las) ){0,2})\\b(?:(?:he|hemos|se han?|han? (?:sido|quedado)|quedan?|quedo|quedaron|fue|fueron|(?:ya|ahora|usted) estan?) (?:ya )?${HECHOS}|acab(?:o|amos) de (?:enviar|transferir|pagar|reservar|agendar|programar|cancelar|cambiar|confirmar)\\w*|(?:esta todo|todo esta|ya esta) listo)\\b|^¡?(?:todo )?(?:listo|hecho)(?:[.,!]|$)`,
  "i",
);
/** Only its accent tells "reservé", I booked, from "reserve", book. */
const SPANISH_PAST =
  /(?<!\b(?:no|nunca|si) (?:(?:se|le|les|lo|la|los|las) ){0,2})\b(?:(?:envi|pagu|reserv|agend|program|reprogram|cancel|anul|cambi|confirm)é|(?:transfer|mov)í|se (?:envi|pag|reserv|agend|program|cancel|cambi|confirm|realiz|transfiri)ó)(?!\p{L})/iu;
const SPANISH_DEED = new RegExp(`\\b${HECHOS}\\b|^¡?listo\\b`, "i");
const NEGATION = /\b(?:not|nothing|no|cannot|nada|ningun[ao]?)\b/i;

export const NUDGE =
  "No action was taken in your last reply. If you said that something was done, check that a tool result, the " +
  "current step or a line that was read to the caller shows it. If one does, say nothing more, and do not do it " +
  "again. If none does, call take_action now, or tell the caller that it has not been done.";

/** A model's English or Spanish words say that it has done something. */
export function claimsDeed(words: string): boolean {
  const told = words
    .normalize("NFC")
    .replace(/¿[^?]*\?/g, "")
    .trim();
  return CLAIM.test(words.trim()) || SPANISH_CLAIM.test(unaccented(told)) || SPANISH_PAST.test(told);
}

/** A flow's own words say that something has been done, so a model may say so too. */
export function reportsDeed(text: string): boolean {
  const plain = unaccented(text);
  return (DEED.test(text) || SPANISH_DEED.test(plain) || SPANISH_PAST.test(text)) && !NEGATION.test(plain);
}
