import { FlowError } from "../errors.ts";
import { isRecord, toJson } from "../json.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { complaintOf, labelOf, paramsSchema, readBackOf } from "./params.ts";
import { givenParts, type Progress, partsIn, progressOf } from "./record-parts.ts";
import { searchableText } from "./tokens.ts";
import {
  DICTATION_PAUSE_MS,
  NO_SETTING,
  type Params,
  type ParamValues,
  type Unparsed,
  type Value,
  type ValueOptions,
} from "./value.ts";
import { checkInner, checkOptions } from "./value-checks.ts";

interface Words {
  missing(part: string): string;
  wrong(part: string, hint: string): string;
  only(parts: string): string;
}

const WORDS: Record<Locale, Words> = {
  en: {
    missing: (part) => `still needs the ${part}.`,
    wrong: (part, hint) => `has a part, the ${part}, that ${hint}`,
    only: (parts) => `takes only ${parts}.`,
  },
  es: {
    missing: (part) => `está incompleto: falta ${part}.`,
    wrong: (part, hint) => `tiene una parte, ${part}, que ${hint}`,
    only: (parts) => `solo lleva ${parts}.`,
  },
};

function askFor(label: string, { lines }: Language): string {
  return lines.askField.replaceAll("{label}", () => label);
}

function refusal(
  name: string,
  field: Value,
  parsed: Unparsed,
  have: Progress["have"],
  language: Language,
): Unparsed {
  const words = WORDS[language.locale];
  const label = labelOf(name, field, language);
  const hint = words.wrong(label, parsed.hint);
  const keep = toJson({ have, asked: name, kept: parsed.keep });
  if (!parsed.question && parsed.keep !== undefined) return { ok: false, hint, keep };
  // Asking again keeps the parts that were right.
  return {
    ok: false,
    hint,
    keep,
    question: parsed.question ?? `${complaintOf(name, field, parsed, language)} ${askFor(label, language)}`,
  };
}

/**
 * A value with named parts, as an object. The caller is asked for each part that is missing.
 *
 * @example params: { address: record({ street: text(), zip: digits(5) }) }
 */
export function record<const P extends Params>(fields: P, options: ValueOptions = {}): Value<ParamValues<P>> {
  if (!isRecord(fields) || Object.keys(fields).length === 0 || typeof fields.parse === "function") {
    throw new FlowError("record() needs named parts, such as record({ street: text(), zip: digits(5) }).");
  }
  const entries: [string, Value][] = Object.entries(fields);
  for (const [name, field] of entries) checkInner(`The part "${name}" of record()`, field);
  checkOptions("record", options);

  const say = (value: Record<string, unknown>, language: Language, spelt: boolean): string =>
    entries
      .filter(([name]) => value[name] !== undefined)
      .map(([name, field]) => {
        const said =
          (spelt && field.spell?.(value[name], language)) || readBackOf(field, value[name], language);
        return `${labelOf(name, field, language)}: ${said}`;
      })
      .join("; ");

  return {
    ...options,
    kind: "record",
    fields,
    schema: { ...paramsSchema(fields, true), description: "Pass the parts that the caller has given." },
    pauseMs: Math.max(DICTATION_PAUSE_MS, ...entries.map(([, field]) => field.pauseMs ?? 0)),
    parse(raw, { kept, ...setting } = NO_SETTING) {
      const { language } = setting;
      const words = WORDS[language.locale];
      const progress = progressOf(kept);
      const { have } = progress;
      const given = new Map(Object.entries(givenParts(fields, raw, progress, setting)));
      if ([...given.keys()].some((name) => !Object.hasOwn(fields, name))) {
        return {
          ok: false,
          hint: words.only(
            language.list(
              entries.map(([name, field]) => labelOf(name, field, language)),
              "and",
            ),
          ),
        };
      }
      let problem: [string, Value, Unparsed] | undefined;
      for (const [name, field] of entries) {
        const part = given.get(name);
        if (part === undefined || part === null || part === "") continue;
        const parsed = field.parse(part, {
          ...setting,
          kept: name === progress.asked ? progress.kept : undefined,
        });
        if (parsed.ok && parsed.value !== undefined) have[name] = parsed.value;
        else delete have[name];
        if (!parsed.ok) problem ??= [name, field, parsed];
      }
      if (problem) return refusal(...problem, have, language);
      const missing = entries.find(([name, field]) => !field.optional && !Object.hasOwn(have, name));
      if (!missing) return { ok: true, value: have as ParamValues<P> };
      const label = labelOf(...missing, language);
      return {
        ok: false,
        hint: words.missing(label),
        question: askFor(label, language),
        keep: toJson({ have, asked: missing[0] }),
      };
    },
    fromWords(words, language = PLAIN_ENGLISH) {
      const text = searchableText(words);
      const claims = entries.filter(([, field]) => field.fromWords(text, language) !== undefined);
      if (claims.length === 0) return undefined;
      const parts = partsIn(fields, text, { ...NO_SETTING, language });
      // Only `parse` knows which part was asked for, so it gets the words when they could be for several.
      return claims.every(([name]) => Object.hasOwn(parts, name)) ? parts : text;
    },
    readBack: (value, language) => say(value, language, false),
    ...(entries.some(([, field]) => field.spell) && {
      spell: (value, language) => say(value, language, true),
    }),
  };
}
