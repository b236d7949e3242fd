import { isRecord, type Json } from "../../core/json.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../../core/language.ts";
import { fill } from "../../core/template.ts";
import { dayOf, sayDate } from "../../core/values/calendar.ts";
import { formatMoney } from "../../core/values/money.ts";
import { labelOf, readBackOf } from "../../core/values/params.ts";
import { sayTime } from "../../core/values/time.ts";
import type { Value } from "../../core/values/value.ts";
import type { View } from "../../core/view.ts";
import { spokenName } from "../../core/words.ts";
import { intentsOf } from "./intents.ts";

const MAX_ITEMS = 5;

interface Words {
  hello(title: string): string;
  goodbye: string;
  missed: string;
  nothing: string;
  more(count: number): string;
  partOf(got: number, all: number): string;
  keyIn(label: string): string;
  sayIt(label: string, orKey: boolean, yours: boolean): string;
  canSay(options: string, also: boolean): string;
}

/** The engine's own words. It hears only English, but can be typed to in any language. */
export const WORDS: Record<Locale, Words> = {
  en: {
    hello: (title) => `Hello, this is ${title}.`,
    goodbye: "Goodbye.",
    missed: "Sorry, I did not get that.",
    nothing: "I found nothing.",
    more: (count) => `There are ${count} more.`,
    partOf: (got, all) => `I have ${got} of the ${all} digits. Please go on, or say them all again.`,
    keyIn: (label) => `Please key in your ${label}.`,
    sayIt: (label, orKey, yours) =>
      `Please say ${orKey ? "or key in " : ""}${yours ? "your" : "the"} ${label}.`,
    canSay: (options, also) => `You can ${also ? "also " : ""}say ${options}.`,
  },
  es: {
    hello: (title) => `Hola, le atiende ${title}.`,
    goodbye: "Adiós.",
    missed: "Perdón, no lo he entendido.",
    nothing: "No he encontrado nada.",
    more: (count) => `Hay ${count} más.`,
    partOf: (got, all) => `Tengo ${got} de los ${all} dígitos. Continúe, o dígalos todos otra vez.`,
    keyIn: (label) => `Marque este dato: ${label}.`,
    sayIt: (label) => `Necesito este dato: ${label}.`,
    canSay: (options, also) => `${also ? "También puede" : "Puede"} decir ${options}.`,
  },
};

function sentence(text: string): string {
  return text ? `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?!]$/.test(text) ? "" : "."}` : "";
}

export function joined(...texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join(" ");
}

function textAloud(text: string, language: Language): string {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? [];
  if (day && dayOf(Number(year), Number(month), Number(day)) !== undefined) return sayDate(text, language);
  return /^(?:[01]\d|2[0-3]):[0-5]\d$/.test(text) ? sayTime(text, language) : language.translate(text);
}

function fields(data: Json, language: Language): string {
  if (Array.isArray(data))
    return language.list(
      data.slice(0, MAX_ITEMS).map((it) => fields(it, language)),
      "and",
    );
  if (typeof data === "boolean") return language.translate(data ? "yes" : "no");
  if (!isRecord(data)) return textAloud(String(data ?? ""), language);
  return Object.entries(data)
    .filter(([, value]) => value !== null && value !== "")
    .map(([key, value]) =>
      /cents$/i.test(key) && Number.isSafeInteger(value)
        ? `${language.translate(spokenName(key).replace(/ ?cents$/, "") || "amount")}: ${formatMoney(Number(value))}`
        : `${language.translate(spokenName(key))}: ${fields(value, language)}`,
    )
    .join(", ");
}

/** A row's `id` is for the flow, unless it is all that the row has. */
function withoutId(row: Json): Json {
  if (!isRecord(row)) return row;
  const { id: _, ...rest } = row;
  return Object.keys(rest).length > 0 ? rest : row;
}

/** Data read aloud: a sentence for each row, dates and times in words, and a field named like `feeCents` as money. */
export function narrate(data: Json, language: Language = PLAIN_ENGLISH): string {
  if (!Array.isArray(data)) return sentence(fields(data, language));
  const more = data.length > MAX_ITEMS && WORDS[language.locale].more(data.length - MAX_ITEMS);
  return joined(...data.slice(0, MAX_ITEMS).map((row) => sentence(fields(withoutId(row), language))), more);
}

export function askFor(name: string, value: Value, keyed: boolean, language: Language): string {
  const words = WORDS[language.locale];
  const label = labelOf(name, value, language);
  const options =
    value.kind === "choice" && value.options?.map((option) => readBackOf(value, option, language));
  if (options)
    return fill(language.lines.askChoice, { label, options: language.list(options, "or") }, language);
  if (value.secret && !value.secret.spoken) return words.keyIn(label);
  return words.sayIt(label, keyed && value.keypad !== undefined, value.kind === "digits");
}

/** A question made from the state's actions and look-ups alone. */
function menu(view: View): string {
  const { language } = view;
  const entries = view.actions.filter(({ params, form }) => !form && Object.keys(params).length > 0);
  const params = entries.length === 1 ? Object.entries(entries[0]?.params ?? {}) : [];
  const question = params[0] && askFor(...params[0], params.length === 1, language);
  const others = [...view.actions.filter(({ form }) => form), ...intentsOf(view)].filter(
    ({ name }) => !question || name !== entries[0]?.name,
  );
  const options = others.flatMap(({ phrases }) => phrases[0] ?? []);
  return joined(
    question,
    options.length > 0 && WORDS[language.locale].canSay(language.list(options, "or"), Boolean(question)),
  );
}

/** What to put to the caller in a state. A state with no words of its own gets them from its definition. */
export function questionOf(view: View): string {
  // The call reads a required text itself, and puts its question again after anything else.
  if (view.readBack) return "";
  const own = view.say ?? view.prompt;
  if (own) return own;
  if (view.working) return view.language.lines.holding;
  const words = WORDS[view.language.locale];
  const hello = view.turn === 1 && words.hello(view.title);
  const facts = view.actions.some(({ form }) => form) ? "" : narrate(view.context, view.language);
  return joined(hello, facts, view.status === "active" ? menu(view) : words.goodbye);
}
