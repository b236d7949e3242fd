import type { JsonObject } from "../../core/json.ts";
import type { Locale } from "../../core/language.ts";
import type { ActionView, View } from "../../core/view.ts";
import { wordsOf } from "../../core/words.ts";
import { matchPhrase } from "./phrases.ts";

export interface Filling {
  action: string;
  params: JsonObject;
  /** How many of the form's fields it gives. */
  values: number;
}

const WORDS: Record<Locale, { joint: RegExp; another: RegExp; first: RegExp }> = {
  en: {
    joint: /(?=\b(?:and|also|then)\b)/i,
    another: /\b(?:another|also|one more|as well)\b/i,
    first: /^\W*(?:\w+\W+){0,2}first\W+(?:i|can|could|let|please)\b|^\W*(?:but )?first,|\bbefore that\b/i,
  },
  es: {
    joint: /(?=\b(?:y|también|además)\s)/i,
    another: /\b(?:otra|otro|también|además)\b/i,
    first: /^\W*(?:pero )?(?:primero|antes)\b/i,
  },
};

/** An answer this short is to the question that was asked, and to nothing else. */
const SHORT_ANSWER = 4;
export const FROM_A_NUMBER = ["digits", "integer", "money", "phone", "code"];
/** These find a value in almost any words. */
const LOOSE = ["text", "name", "record", "list"];

function valuesIn({ params, form }: ActionView, text: string, { language }: View): JsonObject {
  const { fields = [], asking = "" } = form ?? {};
  const isShort = wordsOf(text).length <= SHORT_ANSWER;
  const values: JsonObject = {};
  let numberUsed = false;
  for (const field of new Set([asking, ...fields])) {
    const value = params[field];
    if (!value || value.kind === "text") continue;
    const numeric = FROM_A_NUMBER.includes(value.kind);
    const unasked = field !== asking && LOOSE.includes(value.kind) && (isShort || value.kind !== "name");
    const raw = unasked || (numeric && numberUsed) ? undefined : value.fromWords(text, language);
    if (raw === undefined) continue;
    if (field === asking && isShort && (numeric || value.menu || form?.continues)) return { [field]: raw };
    if (!Object.values(values).includes(raw)) values[field] = raw;
    numberUsed ||= numeric;
  }
  return values;
}

/** The parts of a sentence, each with the form that it names. */
function clausesOf(
  forms: ActionView[],
  text: string,
  { language: { locale } }: View,
): { text: string; named?: ActionView }[] {
  const clauses: { text: string; named?: ActionView }[] = [];
  for (const piece of text.split(WORDS[locale].joint)) {
    const [named] = forms
      .map((form) => ({ form, length: matchPhrase(piece, form.phrases, locale)?.length ?? 0 }))
      .filter(({ length }) => length > 0)
      .sort((a, b) => b.length - a.length);
    const last = clauses.at(-1);
    if (last && !(last.named && named))
      Object.assign(last, { text: last.text + piece, named: last.named ?? named?.form });
    else clauses.push({ text: piece, named: named?.form });
  }
  return clauses;
}

/** "A check-up, please" asks for the one form that has it among its options. */
function implied(forms: ActionView[], text: string, { language }: View): ActionView | undefined {
  const [found, second] = forms.filter(({ params }) =>
    Object.values(params).some(
      (value) => value.kind === "choice" && value.fromWords(text, language) !== undefined,
    ),
  );
  return second ? undefined : found;
}

/** What one utterance gives to the forms that are open: to those that it names, and to the one in hand. */
export function fillingsOf(view: View, text: string): Filling[] {
  const forms = view.actions.filter(({ form }) => form);
  const words = WORDS[view.language.locale];
  const inHand = forms.filter(({ form }) => form?.inHand);
  const filling = (action: ActionView, said: string, more: JsonObject = {}): Filling => {
    const values = valuesIn(action, said, view);
    return { action: action.name, params: { ...values, ...more }, values: Object.keys(values).length };
  };
  const clauses = clausesOf(forms, text, view);
  const unnamed =
    clauses.every(({ named }) => !named) &&
    implied(
      forms.filter((it) => !inHand.includes(it)),
      text,
      view,
    );
  const asked = clauses.flatMap(({ text: said, named = unnamed || undefined }, at): Filling[] => {
    if (!named) return [];
    const again =
      clauses.slice(0, at).some((it) => it.named === named) ||
      (named.form?.inHand && words.another.test(said));
    const order = { ...(again && { request: "new" }), ...(words.first.test(said) && { first: true }) };
    return [filling(named, said, "request" in named.params ? order : {})];
  });
  // With a request named, its day is no correction of the one in hand. A caller's name and birth date still count.
  const answering = inHand
    .filter(
      (it) =>
        asked.every(({ action }) => action !== it.name) && !(asked.length > 0 && "request" in it.params),
    )
    .map((it) => filling(it, text))
    .filter(({ values }) => values > 0);
  return [...(answering.length === 1 ? answering : []), ...asked];
}

/** Free text is the answer only when the words mean nothing else. */
export function freeTextFor({ actions }: View, text: string): Filling | undefined {
  const found = actions.find(({ params, form }) => params[form?.asking ?? ""]?.kind === "text");
  return found && { action: found.name, params: { [found.form?.asking ?? ""]: text }, values: 1 };
}
