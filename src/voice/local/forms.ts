import type { JsonObject } from "../../core/json.ts";
import type { Language, Locale } from "../../core/language.ts";
import { dateMentions } from "../../core/values/date-mentions.ts";
import { LARGEST_YEAR, positionIn, withNumerals } from "../../core/values/numerals.ts";
import { fits } from "../../core/values/params.ts";
import type { Value } from "../../core/values/value.ts";
import type { ActionView, View } from "../../core/view.ts";
import { wordsOf } from "../../core/words.ts";
import { type Clause, clausesOf, implied } from "./clauses.ts";
import { offerIn, placeIn } from "./offers.ts";

export interface Filling {
  action: string;
  params: JsonObject;
  /** How many of the form's fields it gives. */
  values: number;
  /** How many words the phrase has that asked for the form, if one did. */
  named: number;
}

const WORDS: Record<Locale, { another: RegExp; first: RegExp; onto: RegExp }> = {
  en: {
    another: /\b(?:another|also|one more|as well)\b/i,
    first: /^\W*(?:\w+\W+){0,2}first\W+(?:i|can|could|let|please)\b|^\W*(?:but )?first,|\bbefore that\b/i,
    onto: /\b(?:to|until)\s.*/i,
  },
  es: {
    another: /\b(?:otra|otro|también|además)\b/i,
    first: /^\W*(?:pero )?(?:primero|antes)\b/i,
    onto: /\b(?:al|para)\s.*/i,
  },
};

/** An answer this short is to the question that was asked, and to nothing else. */
const SHORT_ANSWER = 4;
export const FROM_A_NUMBER = ["digits", "integer", "money", "phone", "code"];

export function isComingDay(value: Value): boolean {
  return value.kind === "date" && fits(value, "tomorrow");
}

/** Some kinds find a value in almost any words, or take "the later one" and "10" as answers to their own questions. */
function needsAsking(value: Value, text: string, language: Language): boolean {
  const [{ kind }, { locale }] = [value, language];
  const line = (): string =>
    withNumerals(String(value.fromWords(text, language) ?? ""), locale, LARGEST_YEAR);
  // Any remark may hold a "yesterday", so a past date that was not asked for must name its month.
  if (kind === "date")
    return !dateMentions(line(), locale).some(({ said }) => said.month || isComingDay(value));
  if (kind === "time") return positionIn(line(), locale) !== undefined;
  return kind === "name" ? wordsOf(text).length <= SHORT_ANSWER : kind === "record" || kind === "list";
}

function plainValuesIn({ params, form }: ActionView, text: string, language: Language): JsonObject {
  const { fields = [], asking = "" } = form ?? {};
  const isShort = wordsOf(text).length <= SHORT_ANSWER;
  const values: JsonObject = {};
  let numberUsed = false;
  for (const field of new Set([asking, ...fields])) {
    const value = params[field];
    if (!value || value.kind === "text" || value.menu) continue;
    const numeric = FROM_A_NUMBER.includes(value.kind);
    const unasked = field !== asking && needsAsking(value, text, language);
    const raw = unasked || (numeric && numberUsed) ? undefined : value.fromWords(text, language);
    if (raw === undefined) continue;
    if (field === asking && isShort && numeric) return { [field]: raw };
    if (!Object.values(values).includes(raw)) values[field] = raw;
    numberUsed ||= numeric;
  }
  return values;
}

/** Offers were made for the fields before them, so a new value for one of those is no choice among them. */
function valuesIn(action: ActionView, text: string, page: number, language: Language): JsonObject {
  const { params, form: { fields = [], asking } = {} } = action;
  const values = plainValuesIn(action, text, language);
  const isPlace = placeIn(text, language) !== undefined;
  const offered = fields.filter((field) => params[field]?.menu);
  const field = asking ?? (isPlace || Object.keys(values).length > 0 ? undefined : offered[0]);
  const value = params[field ?? ""];
  const chosen = value && offerIn(value, text, page, language);
  if (!field || chosen === undefined) return values;
  const earlier = Object.entries(isPlace ? {} : values).filter(
    ([it]) => fields.indexOf(it) < fields.indexOf(field),
  );
  if (earlier.some(([it]) => params[it]?.kind !== "time")) return values;
  // The time is kept too, so that it still holds if the day is changed.
  return { ...Object.fromEntries(earlier), [field]: chosen };
}

/** In "move my Friday visit to Monday" the first day only says which offer is meant, and none is made yet. */
function newValuesIn({ text, named }: Clause, locale: Locale): string {
  const { params = {}, form } = named?.form ?? {};
  const first = params[form?.fields[0] ?? ""];
  if (!named || form?.inHand || (first && !first.menu)) return text;
  const from = Math.max(0, text.toLowerCase().indexOf(named.phrase[0] ?? ""));
  return WORDS[locale].onto.exec(text.slice(from))?.[0].replace(/^\S+/, "") ?? "";
}

/**
 * What one utterance gives to the forms that are open: to those that it names, and to the one in hand.
 * `page`: the offers that were last read out.
 */
export function fillingsOf({ actions, language }: View, text: string, page = 0): Filling[] {
  const forms = actions.filter(({ form }) => form);
  const words = WORDS[language.locale];
  const filling = (action: ActionView, said: string, more: JsonObject = {}, named = 0): Filling => {
    const values = valuesIn(action, said, page, language);
    return { action: action.name, params: { ...values, ...more }, values: Object.keys(values).length, named };
  };
  const clauses = clausesOf(forms, text, language);
  const asked = clauses.flatMap((clause, at): Filling[] => {
    if (!clause.named) return [];
    const { form: action, phrase } = clause.named;
    const again =
      clauses.slice(0, at).some((it) => it.named?.form === action) ||
      (action.form?.inHand && words.another.test(clause.text));
    const order = { ...(again && { request: "new" }), ...(words.first.test(clause.text) && { first: true }) };
    const said = newValuesIn(clause, language.locale);
    return [filling(action, said, "request" in action.params ? order : {}, phrase.length)];
  });
  const inHand = forms.filter(({ form }) => form?.inHand);
  const isRequest = ({ params }: ActionView): boolean => "request" in params;
  const wantsAnother = asked.length === 0 && words.another.test(text);
  const oneMore = wantsAnother ? implied(forms.filter(isRequest), text, language) : undefined;
  if (oneMore && inHand.some(isRequest)) return [filling(oneMore, text, { request: "new" })];
  // With a request named, its day is no correction of the one in hand. A caller's name and birth date still count.
  const [answering, rival] = inHand
    .filter((it) => asked.every(({ action }) => action !== it.name) && !(asked.length > 0 && isRequest(it)))
    .map((it) => filling(it, text))
    .filter(({ values }) => values > 0);
  // "The blood test" may say which visit is to be cancelled, so it asks for no other.
  const mayImply = asked.length === 0 && !inHand.some(isRequest);
  const others = forms.filter((it) => !inHand.includes(it));
  const unnamed = mayImply && implied(others, text, language);
  return [
    ...(answering && !rival ? [answering] : []),
    ...asked,
    ...(unnamed ? [filling(unnamed, text)] : []),
  ];
}

/** Free text is the answer only when the words mean nothing else. */
export function freeTextFor({ actions }: View, text: string): Filling | undefined {
  const found = actions.find(({ params, form }) => params[form?.asking ?? ""]?.kind === "text");
  return found && { action: found.name, params: { [found.form?.asking ?? ""]: text }, values: 1, named: 0 };
}

/** The value that a form's question is about. */
export function askedValue({ actions }: View): Value | undefined {
  return actions.flatMap(({ params, form }) => params[form?.asking ?? ""] ?? [])[0];
}
