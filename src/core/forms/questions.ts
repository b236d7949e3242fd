import type { Json, JsonObject } from "../json.ts";
import type { Language } from "../language.ts";
import type { Lines } from "../stock-lines.ts";
import { fill } from "../template.ts";
import { labelOf, readBackOf } from "../values/params.ts";
import type { Value } from "../values/value.ts";
import { type Draft, standing } from "./draft.ts";
import type { FormDefinition } from "./form.ts";
import { agreeing, OFFERS_AT_A_TIME, type Offer, shortly, sourceOf } from "./offer.ts";
import { MAX_REJECTIONS } from "./progress.ts";

/** A form at one moment of a call. */
export interface Moment {
  form: FormDefinition;
  draft: Draft;
  context: JsonObject;
  language: Language;
}

export function line(language: Language, name: keyof Lines, fields: Record<string, string> = {}): string {
  return fill(language.lines[name], fields, language);
}

export function sentences(...texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join(" ");
}

/** One of a form's own texts. Its fields are the form's, and then the flow's. */
export function worded(
  text: string,
  { form, draft, context, language }: Moment,
  more: JsonObject = {},
): string {
  const blanks = Object.fromEntries(Object.keys(form.fields).map((field) => [field, null]));
  const fields = { ...context, ...blanks, ...draft.values, ...more };
  return fill(language.translate(text), fields, language, new Map(Object.entries(form.fields)));
}

export function fieldOf(form: FormDefinition, field: string): Value {
  return form.fields[field] as Value;
}

/** Those that fit what was asked for come first. */
export function offersOf(form: FormDefinition, draft: Draft, field: string): Offer[] {
  const { offers = [], params = {} } = standing(form, draft, field) ?? {};
  return [...new Set([...agreeing(offers, params), ...offers])];
}

/** Why the last answer for a field was not taken, or what would settle it. */
export function doubtOf({ form, draft, language }: Moment, field: string): string | undefined {
  const { say, locale, line: name, about = [] } = draft.notes[field]?.doubt ?? {};
  const values = about.map((it: Json) => readBackOf(fieldOf(form, field), it, language));
  if (name) return line(language, name, { value: values.join(), options: language.list(values, "or") });
  if (say === undefined || locale === undefined) return say && language.translate(say);
  return locale === language.locale ? say : undefined;
}

function offering(moment: Moment, field: string, listed: boolean): string {
  const { form, draft, language } = moment;
  const [source, batch] = [sourceOf(form.fields[field]), standing(form, draft, field)];
  if (!source || !batch) return language.lines.whichOffer;
  const all = offersOf(form, draft, field).map((it) => shortly(source, it, language));
  const more = all.length > OFFERS_AT_A_TIME ? [language.lines.otherOffers] : [];
  const offers = language.list([...all.slice(0, OFFERS_AT_A_TIME), ...more], "or");
  const { doubt, wanted } = draft.notes[field] ?? {};
  const own = form.ask?.[field];
  return sentences(
    !doubt && !wanted && agreeing(batch.offers, batch.params).length === 0 && language.lines.notExactly,
    !listed
      ? language.lines.whichOffer
      : own
        ? worded(own, moment, { offers })
        : line(language, "askOffer", { offers }),
  );
}

function plainQuestion(moment: Moment, field: string, listed: boolean): string {
  const { form, language } = moment;
  const [value, own] = [fieldOf(form, field), form.ask?.[field]];
  if (sourceOf(value)) return offering(moment, field, listed);
  if (own) return worded(own, moment);
  const label = labelOf(field, value, language);
  if (value.kind !== "choice" || !listed) return line(language, "askField", { label });
  const options = (value.options ?? []).map((option) => readBackOf(value, option, language));
  return line(language, "askChoice", { label, options: language.list(options, "or") });
}

/** Without `listed`, the options are left for the keys to list. */
export function questionFor(moment: Moment, field: string, listed = true): string {
  const { form, draft, language } = moment;
  const { doubt, rejections = 0 } = draft.notes[field] ?? {};
  const value = fieldOf(form, field);
  const why = doubtOf(moment, field);
  if (why && doubt?.asks) return why;
  if (why || rejections === 0) return sentences(why, plainQuestion(moment, field, listed));
  if (rejections >= MAX_REJECTIONS)
    return sentences(
      language.lines.keyItIn,
      value.keypad?.help?.(language) ?? plainQuestion(moment, field, listed),
    );
  return value.spell
    ? line(language, "spellIt", { label: labelOf(field, value, language) })
    : sentences(language.lines.onceMore, plainQuestion(moment, field, listed));
}

export function confirmationOf({ form, draft, language }: Moment, field: string): string {
  const [value, given] = [fieldOf(form, field), draft.values[field]];
  const spelt = draft.notes[field]?.rejections ? value.spell?.(given, language) : undefined;
  return line(language, "confirmValue", { value: spelt ?? readBackOf(value, given, language) });
}

/** All that a model is told of a draft. Of an offer it learns the id and the words, and nothing else. */
export function factsOf(moment: Moment): JsonObject {
  const { form, draft, language } = moment;
  const facts = Object.entries(form.fields).flatMap(([field, value]): [string, Json][] => {
    const given = draft.values[field];
    const offers = offersOf(form, draft, field).map(({ id, content }) => [
      id,
      readBackOf(value, content, language),
    ]);
    const why = doubtOf(moment, field);
    const fact = {
      ...(given !== undefined && { given: readBackOf(value, given, language) }),
      ...(why && { notTaken: why }),
      ...(offers.length > 0 && { offers: Object.fromEntries(offers) }),
    };
    return Object.keys(fact).length > 0 ? [[field, fact]] : [];
  });
  return Object.fromEntries(facts);
}
