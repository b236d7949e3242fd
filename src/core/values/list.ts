import { FlowError } from "../errors.ts";
import { isRecord, type Json, toJson } from "../json.ts";
import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { listKeypad } from "./list-keypad.ts";
import { isDoubtful, splitItems } from "./list-words.ts";
import { isNone, NONE } from "./optional.ts";
import { readBackOf } from "./params.ts";
import { searchableText } from "./tokens.ts";
import {
  DICTATION_PAUSE_MS,
  NO_SETTING,
  type Parsed,
  type Setting,
  type Value,
  type ValueOptions,
} from "./value.ts";
import { checkInner, checkOptions } from "./value-checks.ts";

export interface ListOptions extends ValueOptions {
  /** The fewest items. Defaults to 1. */
  min?: number;
  /** The most items. Defaults to 10. */
  max?: number;
}

const MAX_ITEMS = 50;

interface Words {
  few(min: number): string;
  many(max: number): string;
  wrong(place: number, hint: string): string;
  about(place: number, question: string): string;
}

const WORDS: Record<Locale, Words> = {
  en: {
    few: (min) => `must have at least ${min === 1 ? "one item" : `${min} items`}.`,
    many: (max) => `must have at most ${max === 1 ? "one item" : `${max} items`}.`,
    wrong: (place, hint) => `has an item, number ${place}, that ${hint}`,
    about: (place, question) => `About item number ${place}. ${question}`,
  },
  es: {
    few: (min) => `debe tener al menos ${min === 1 ? "un elemento" : `${min} elementos`}.`,
    many: (max) => `debe tener como máximo ${max === 1 ? "un elemento" : `${max} elementos`}.`,
    wrong: (place, hint) => `tiene un elemento, el número ${place}, que ${hint}`,
    about: (place, question) => `Sobre el elemento número ${place}. ${question}`,
  },
};

/** The items before the one in hand are kept as values, since the words that settled them are gone. */
function parseItems<T>(
  item: Value<T>,
  done: readonly T[],
  raws: readonly unknown[],
  setting: Setting,
): Parsed<T[]> {
  const words = WORDS[setting.language.locale];
  const values = [...done];
  const several = done.length + raws.length > 1;
  for (const [at, raw] of raws.entries()) {
    const parsed = item.parse(raw, { ...setting, kept: at === 0 ? setting.kept : undefined });
    if (parsed.ok) {
      values.push(parsed.value);
      continue;
    }
    const place = values.length + 1;
    const hint = several ? words.wrong(place, parsed.hint) : parsed.hint;
    const keep = toJson({ done: values, rest: raws.slice(at + 1), kept: parsed.keep });
    if (parsed.question)
      return {
        ok: false,
        hint,
        question: several ? words.about(place, parsed.question) : parsed.question,
        keep,
      };
    return parsed.keep !== undefined && at === raws.length - 1
      ? { ok: false, hint, keep }
      : { ok: false, hint };
  }
  return { ok: true, value: item.options ? [...new Set(values)] : values };
}

/**
 * Several values of one type, as an array. On a keypad, `*` parts them.
 *
 * @example params: { days: list(choice(["monday", "tuesday", "friday"]), { max: 2 }) }
 */
export function list<T>(item: Value<T>, options: ListOptions = {}): Value<T[]> {
  checkInner("The item of list()", item);
  if (item.optional || item.kind === "list") {
    throw new FlowError(
      "The item of list() cannot be optional or a list. For a list that may be empty, set min to 0.",
    );
  }
  checkOptions("list", options, ["min", "max"]);
  const { min = 1, max = 10, ...rest } = options;
  if (
    !Number.isInteger(min) ||
    !Number.isInteger(max) ||
    min < 0 ||
    max < Math.max(min, 1) ||
    max > MAX_ITEMS
  ) {
    throw new FlowError(
      `list(): min ${min} and max ${max} must be whole numbers, with 0 <= min <= max and 1 <= max <= ${MAX_ITEMS}.`,
    );
  }
  const { spell } = item;
  const keypad = listKeypad(item, max);

  function itemsIn(raw: unknown, setting: Setting): readonly unknown[] | undefined {
    if (Array.isArray(raw)) return raw;
    if (raw === undefined || raw === null || raw === "" || (min === 0 && isNone(raw))) return [];
    return searchableText(raw) && typeof raw === "string"
      ? splitItems(searchableText(raw), item, setting, (words) => words)
      : [raw];
  }

  return {
    ...rest,
    kind: "list",
    item,
    schema: { type: "array", items: item.schema, minItems: min, maxItems: max },
    pauseMs: Math.max(item.pauseMs ?? 0, DICTATION_PAUSE_MS),
    ...(item.options && { options: item.options }),
    ...(keypad && { keypad }),
    parse(raw, { kept, ...setting } = NO_SETTING) {
      const words = WORDS[setting.language.locale];
      const raws = itemsIn(raw, setting);
      if (!raws || raws.length > max) return { ok: false, hint: words.many(max) };
      // One item answers for the item in hand. More are the list said afresh.
      const parsed =
        raws.length === 1 && isRecord(kept) && Array.isArray(kept.done) && Array.isArray(kept.rest)
          ? parseItems(item, kept.done as T[], [...raws, ...kept.rest], {
              ...setting,
              kept: kept.kept as Json,
            })
          : parseItems(item, [], raws, setting);
      return parsed.ok && parsed.value.length < min ? { ok: false, hint: words.few(min) } : parsed;
    },
    fromWords(words, language = PLAIN_ENGLISH) {
      const text = searchableText(words);
      if (min === 0 && isNone(text)) return [];
      if (isDoubtful(text, item, language.locale)) return undefined;
      const items = splitItems(text, item, { ...NO_SETTING, language }, (part) =>
        item.fromWords(part, language),
      );
      return items?.length ? items : undefined;
    },
    readBack: (values, language) =>
      language.list(
        values.map((value) => readBackOf(item, value, language)),
        "and",
      ) || NONE[language.locale],
    spell:
      spell &&
      ((values, language) =>
        language.list(
          values.map((value) => spell(value, language)),
          "and",
        ) || NONE[language.locale]),
  };
}
