import type { JsonObject } from "../../core/json.ts";
import type { Language } from "../../core/language.ts";
import { madeOf } from "../../core/phrases.ts";
import { fits } from "../../core/values/params.ts";
import type { Value } from "../../core/values/value.ts";
import type { View } from "../../core/view.ts";
import { findPhrase } from "../../core/words.ts";
import { FROM_A_NUMBER } from "./forms.ts";
import { isFarewell, matchPhrase } from "./phrases.ts";

/** An action or a look-up, as something that a caller can ask for aloud. */
export interface Intent {
  kind: "action" | "lookup";
  name: string;
  phrases: readonly string[];
  params: [name: string, value: Value][];
  key: string | undefined;
}

export function intentsOf(view: View): Intent[] {
  const actions = view.actions.filter(({ keypadOnly, form }) => !keypadOnly && !form);
  // A Mastra tool's input is not made of values that can be heard, so only one that needs none is offered.
  const lookups = view.lookups.filter(({ params, schema }) => params ?? !Object(schema.required).length);
  return [
    ...actions.map((it): Intent => ({ ...it, kind: "action", params: Object.entries(it.params) })),
    ...lookups.map(
      (it): Intent => ({ ...it, kind: "lookup", key: undefined, params: Object.entries(it.params ?? {}) }),
    ),
  ];
}

const AROUND_A_REPAIR = (
  "please, sorry, um, uh, oh, just, that, this, it, i, i'd, want, need, like, would, can, could, you, we, let's, " +
  "to, a, an, the, real, live, speak, talk, with, get, me, put, through, in, do, habla, usted, por favor, en, quiero, quisiera, hablar, con, un, una, eso, lo, puede"
).split(", ");

/**
 * A repair that the words ask for, and nothing else: "cancel my card" must not end the call.
 * It gives way to whatever the flow's own actions `found`, unless that is only free text.
 */
export function matchRepair(view: View, text: string, found: Match | undefined): Match | undefined {
  if (found && !found.intent.params.some(([name, { kind }]) => kind === "text" && name in found.params)) {
    return undefined;
  }
  const repairs = view.repairs
    .filter(({ keypadOnly, phrases }) => !keypadOnly && madeOf(text, [...phrases, ...AROUND_A_REPAIR]))
    .map((it): Intent => ({ ...it, kind: "action", params: [] }));
  return matchIntent(repairs, text, view.language);
}

export interface Match {
  intent: Intent;
  params: JsonObject;
}

/** The values in one utterance. It fills at most one parameter from numbers, lest one number fill two. */
function paramsIn(intent: Intent, text: string, named: boolean, language: Language): JsonObject {
  const params: JsonObject = {};
  let numberUsed = false;
  for (const [name, value] of intent.params) {
    const numeric = FROM_A_NUMBER.includes(value.kind);
    const skip: boolean =
      value.kind === "text" ? named || Object.keys(params).length > 0 : numeric && numberUsed;
    const raw = skip ? undefined : value.fromWords(text, language);
    if (raw === undefined && value.optional) continue;
    if (raw === undefined || Object.values(params).includes(raw)) break;
    params[name] = raw;
    numberUsed ||= numeric;
  }
  return params;
}

/** The one thing that the words ask for. Words that could mean two things ask for nothing. */
export function matchIntent(intents: Intent[], text: string, language: Language): Match | undefined {
  const heard = intents.flatMap((intent) => {
    const phrase = matchPhrase(text, intent.phrases, language.locale);
    return phrase ? [{ intent, phrase }] : [];
  });
  // "Cancel my order" is not also "cancel".
  const named = heard
    .filter(
      (it) =>
        !heard.some(
          ({ phrase }) => phrase.length > it.phrase.length && findPhrase(phrase, it.phrase.join(" ")) >= 0,
        ),
    )
    .map(({ intent }): Match => ({ intent, params: paramsIn(intent, text, true, language) }));

  // A look-up changes nothing, so "what is my checking balance" is safe to take as one.
  const lookup = named.find(({ intent }) => intent.kind === "lookup");
  if (lookup) return lookup;
  const leaving = named.filter(({ intent }) => isFarewell(text, intent.phrases, language.locale));
  if (leaving.length === 1) return leaving[0];
  if (named.some(({ intent }) => intent.params.length > 0)) return named.length === 1 ? named[0] : undefined;

  const valued = intents
    .filter(({ kind }) => kind === "action")
    .map((intent): Match => ({ intent, params: paramsIn(intent, text, false, language) }))
    .filter(({ params }) => Object.keys(params).length > 0);
  const isFreeText = ({ intent }: Match): boolean => intent.params[0]?.[1].kind === "text";
  const isValid = ({ intent, params }: Match): boolean =>
    intent.params.every(
      ([name, value]) =>
        !(name in params) || value.kind === "date" || fits(value, params[name], { language, now: 0 }),
    );
  const typed = valued.filter((match) => !isFreeText(match));
  const best = [[...named, ...typed.filter(isValid)], typed, valued].find((matches) => matches.length > 0);
  return best?.length === 1 ? best[0] : undefined;
}
