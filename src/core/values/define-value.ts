import { z } from "zod";
import { FlowError, messageOf } from "../errors.ts";
import { isRecord, toExactJson } from "../json.ts";
import { type Language, type Locale, PLAIN_ENGLISH } from "../language.ts";
import { searchableText } from "./tokens.ts";
import {
  type Keypad,
  NO_SETTING,
  type Parsed,
  type Setting,
  type Value,
  type ValueOptions,
} from "./value.ts";

export interface ValueLocale {
  locale: Locale;
  timeZone: string;
}

export interface ValueDefinition<T> extends ValueOptions {
  /** A name for the type, such as "plate". */
  kind: string;
  /** Tells a model what to send. */
  description: string;
  /** A `hint` follows the label ("must be a plate."), and a `question` is a whole sentence. It must be pure. */
  parse(
    text: string,
    setting: ValueLocale & { now: number },
  ): { value: T } | { hint: string; value?: undefined } | { question: string; value?: undefined };
  /** Finds the text for `parse` in a sentence. By default the whole sentence is tried. */
  fromWords?(text: string, setting: ValueLocale): string | undefined;
  readBack?(value: T, setting: ValueLocale): string;
  spell?(value: T, setting: ValueLocale): string;
  /** `read` turns the keys into text for `parse`. Without a `length`, pound or a pause ends the entry. */
  keypad?: { length?: number; help: string; read?(keys: string): string };
  pauseMs?: number;
}

/** The framework treats these in ways of their own. */
const BUILT_IN_KINDS = "choice code date digits email integer list money name phone record text time".split(
  " ",
);

const INVALID: Record<Locale, string> = { en: "is not valid.", es: "no es válido." };
const UNCLEAR: Record<Locale, string> = { en: "is not clear.", es: "no está claro." };

const words = z.string("must be some words").trim().min(1, "must be some words");
const callback = z.custom((it) => typeof it === "function", "must be a function");
const between = (min: number, max: number): z.ZodType =>
  z.custom(
    (it) => Number.isInteger(it) && Number(it) >= min && Number(it) <= max,
    `must be a whole number from ${min} to ${max}`,
  );

const DEFINITION = z.strictObject({
  kind: words.refine((kind) => !BUILT_IN_KINDS.includes(kind), "is the name of a built-in type"),
  description: words,
  parse: callback,
  fromWords: callback.optional(),
  readBack: callback.optional(),
  spell: callback.optional(),
  keypad: z
    .strictObject({ length: between(1, 32).optional(), help: words, read: callback.optional() })
    .optional(),
  // A form puts it in a state's meta, which takes no more than this range.
  pauseMs: between(200, 5_000).optional(),
  label: words.optional(),
  examples: z.array(words).optional(),
});

const localeOf = ({ locale, timeZone }: Language): ValueLocale => ({ locale, timeZone });

function keypadOf({ length, help, read }: NonNullable<ValueDefinition<unknown>["keypad"]>): Keypad {
  return {
    progress: (keys) => (!/^\d/.test(keys) ? "foreign" : length && keys.length >= length ? "full" : "more"),
    read: (keys) => read?.(keys) ?? keys,
    help: (language) => language.translate(help),
  };
}

function parseWith<T>(definition: ValueDefinition<T>, raw: unknown, { language, now }: Setting): Parsed<T> {
  const text = searchableText(raw);
  if (!text) return { ok: false, hint: INVALID[language.locale] };
  const result: unknown = definition.parse(text, { ...localeOf(language), now });
  const { value, hint, question } = isRecord(result) ? result : ({} as Record<string, unknown>);
  const said = typeof hint === "string" ? language.translate(hint) : undefined;
  if (typeof question === "string")
    return { ok: false, hint: said ?? UNCLEAR[language.locale], question: language.translate(question) };
  if (said !== undefined) return { ok: false, hint: said };
  const source = `The parse of the value type "${definition.kind}"`;
  if (value === undefined)
    throw new FlowError(`${source} must return { value }, { hint } or { question }, and cannot be async.`);
  try {
    return { ok: true, value: toExactJson(value, "value") as T };
  } catch (error) {
    throw new FlowError(`${source}: ${messageOf(error)}`);
  }
}

/**
 * A value type of your own. Its hints, questions and keypad help are looked up in the flow's translations.
 *
 * @example
 * const seat = defineValue({
 *   kind: "seat",
 *   description: 'A row and a letter, such as "12C".',
 *   parse: (text) => (/^\d+ ?[a-f]$/i.test(text) ? { value: text.replace(" ", "").toUpperCase() } : { hint: "must be a row and a letter." }),
 * });
 */
export function defineValue<T>(definition: ValueDefinition<T>): Value<T> {
  const [issue] = DEFINITION.safeParse(definition).error?.issues ?? [];
  if (issue)
    throw new FlowError(`defineValue(): ${issue.path.join(".")} ${issue.message}.`.replace(":  ", ": "));
  const { kind, description, fromWords, readBack, spell, keypad, pauseMs, label, examples } = definition;
  return {
    kind,
    schema: { type: "string", description },
    parse: (raw, setting = NO_SETTING) => parseWith(definition, raw, setting),
    fromWords(sentence, language = PLAIN_ENGLISH) {
      const text = searchableText(sentence);
      if (fromWords) return text ? fromWords(text, localeOf(language)) : undefined;
      // A transcript ends with a full stop that the caller did not say.
      return [text.replace(/[.!?]$/, ""), text].find((whole) => {
        const parsed = parseWith(definition, whole, { ...NO_SETTING, language });
        return parsed.ok || parsed.question !== undefined;
      });
    },
    ...(readBack && { readBack: (value, language) => readBack(value, localeOf(language)) }),
    ...(spell && { spell: (value, language) => spell(value, localeOf(language)) }),
    ...(keypad && { keypad: keypadOf(keypad) }),
    ...(pauseMs && { pauseMs }),
    ...(label && { label }),
    ...(examples && { examples }),
  };
}
