import type { Language, Locale } from "../../core/language.ts";
import { setOf } from "../../core/values/tokens.ts";
import type { ActionView } from "../../core/view.ts";
import { wordsOf } from "../../core/words.ts";
import { matchPhrase } from "./phrases.ts";

/** A part of a sentence, with the form that it asks for and the phrase that says so. */
export interface Clause {
  text: string;
  named?: { form: ActionView; phrase: string[] };
}

interface Words {
  joint: RegExp;
  wish: RegExp;
  /** These may stand before a request, or between a wish and what is wished for. */
  leadIn: ReadonlySet<string>;
  /** These open a remark. */
  subject: ReadonlySet<string>;
}

const WORDS: Record<Locale, Words> = {
  en: {
    joint: /(?=\b(?:and|also|then)\b)/i,
    wish: /\b(?:like|love|want|wanted|wanna|needs?|needed|wish|hoping|looking|trying|calling|help|possible|due|lets|ill|(?:have|got|going) to|how do i|(?:can|could|may|would|will) (?:i|you|we))\b/,
    leadIn: setOf(`
      a an the another new one more for to me you its it and also then first just now but so please make do start
      yes yeah no ok okay oh um uh hi hello actually quickly really`),
    subject: setOf(
      "i im ive we he she they my our his her your that thats this there how what is was does did",
    ),
  },
  es: {
    joint: /(?=\b(?:y|también|además)\s)/i,
    wish: /\b(?:quiero|quisiera|quer[ií]a|gustar[ií]a|necesito|deseo|puedo|puede|podr[ií]a|llamo|tengo que)\b/,
    leadIn: setOf(
      "un una el la otro otra para es y también además primero pero sí si no pues bueno hola mejor por favor",
    ),
    subject: setOf("yo mi su me ya ayer tuve tuvo fui hice cuánto qué cómo"),
  },
};

/** Whether what comes before a word makes a request of it, as "I read a good" does not of "book". */
function isWished(text: string, word: string, locale: Locale): boolean {
  const { wish, leadIn } = WORDS[locale];
  const words =
    text
      .split(/[,.;!?]\s/)
      .map(wordsOf)
      .find((it) => it.includes(word)) ?? [];
  const before = words.slice(0, words.indexOf(word));
  const end = before.findLastIndex((it) => !leadIn.has(it));
  const endsInWish = new RegExp(`${wish.source}$`);
  return end < 0 || [1, 2].some((more) => endsInWish.test(before.slice(0, end + more).join(" ")));
}

export function clausesOf(forms: ActionView[], text: string, { locale }: Language): Clause[] {
  const clauses: Clause[] = [];
  for (const piece of text.split(WORDS[locale].joint)) {
    const [named] = forms
      .map((form) => ({ form, phrase: matchPhrase(piece, form.phrases, locale) ?? [] }))
      .filter(({ phrase: [word, second] }) => second || (word && isWished(piece, word, locale)))
      .sort((a, b) => b.phrase.length - a.phrase.length);
    const last = clauses.at(-1);
    if (last && !(last.named && named))
      Object.assign(last, { text: last.text + piece, named: last.named ?? named });
    else clauses.push({ text: piece, named });
  }
  return clauses;
}

/** "A check-up, please" asks for the one form that has it among its options. "I had a check-up" does not. */
export function implied(forms: ActionView[], text: string, language: Language): ActionView | undefined {
  const { wish, leadIn, subject } = WORDS[language.locale];
  const words = wordsOf(text);
  if (subject.has(words.find((word) => !leadIn.has(word)) ?? "") && !wish.test(words.join(" ")))
    return undefined;
  const [found, second] = forms.filter(({ params }) =>
    Object.values(params).some(
      (value) => value.kind === "choice" && value.fromWords(text, language) !== undefined,
    ),
  );
  return second ? undefined : found;
}
