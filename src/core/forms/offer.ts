import type { Lookup } from "../definition.ts";
import { sameJson } from "../digest.ts";
import type { Effect, Outcomes } from "../effect.ts";
import { FlowError } from "../errors.ts";
import { isRecord, type JsonObject, toJson } from "../json.ts";
import { type Language, PLAIN_ENGLISH } from "../language.ts";
import { fill, pathsIn, templateProblems } from "../template.ts";
import type { Value, ValueOptions } from "../values/value.ts";
import { checkOptions } from "../values/value-checks.ts";
import { wordsOf } from "../words.ts";
import type { Needs } from "./form.ts";

export const MAX_OFFERS = 50;
export const OFFERS_AT_A_TIME = 3;
const USUAL_LIFE_MS = 5 * 60_000;
const LOOKUP_LIMIT_MS = 5_000;

export interface OfferOptions extends ValueOptions {
  /** One offer in words, from its own fields, such as "{day:date} at {time:time}". */
  say: string;
  /** The same in a list of several. Defaults to `say`. */
  short?: string;
  /** Said when the look-up finds none. */
  none?: string;
  /** How long they stand. Defaults to 5 minutes. */
  expiresMs?: number;
}

export type Source = OfferOptions & { lookup: Lookup; expiresMs: number };

export interface Offer {
  id: string;
  content: JsonObject;
}

/**
 * A form's field that is filled by choosing among the rows of a look-up, whose params are earlier fields.
 * The model sends only an id, and the machine gets the row.
 *
 * @example fields: { day, slot: offer(findSlots, { say: "{time:time} with {doctor}" }) }
 */
export function offer<TRow extends object, TContext = unknown>(
  lookup: Lookup<TContext, readonly TRow[]>,
  options: OfferOptions,
): Value<TRow> & Needs<TContext> {
  if (typeof lookup?.run !== "function" || typeof options?.say !== "string")
    throw new FlowError(
      'offer() takes a lookup() and its words, such as offer(findSlots, { say: "{time:time}" }).',
    );
  checkOptions("offer", options, ["say", "short", "none", "expiresMs"]);
  const [misworded] = [options.say, options.short ?? ""].flatMap((text) =>
    templateProblems(
      text,
      pathsIn(text).map((path) => path.split(".")[0] ?? ""),
    ),
  );
  if (misworded) throw new FlowError(`offer(): ${misworded}`);
  const { label, say, expiresMs = USUAL_LIFE_MS } = options;
  if (!(Number.isFinite(expiresMs) && expiresMs >= 1_000))
    throw new FlowError("offer(): expiresMs must be 1000 or more.");
  const value: Value<TRow> & { source: Source } = {
    kind: "offer",
    label,
    source: { ...options, lookup, expiresMs },
    schema: { type: "string" },
    parse: () => ({ ok: false, hint: "is not on offer." }),
    fromWords: () => undefined,
    readBack: (row, language) => fill(language.translate(say), row, language),
  };
  return value;
}

export function sourceOf(value: Value | undefined): Source | undefined {
  return value && "source" in value ? (value.source as Source) : undefined;
}

function fromParams(outcomes: Outcomes<never, unknown>): Outcomes<{ params: never }, unknown> {
  const each = Object.entries(outcomes).map(([name, it]) => [
    name,
    typeof it === "function" ? ({ params }: { params: never }) => it(params) : it,
  ]);
  return Object.fromEntries(each);
}

/** The look-up as an effect, so that what it offered is journalled like any other result. */
export function lookupEffect({
  lookup,
  say,
  short = say,
}: Source): Effect<{ context: JsonObject; params: JsonObject }> {
  return {
    looksUp: true,
    readOnly: true,
    outcomes: lookup.outcomes && fromParams(lookup.outcomes),
    timeoutMs: LOOKUP_LIMIT_MS,
    retry: { attempts: 2, delayMs: 0 },
    async run({ context, params }, { db, signal, now }) {
      const found = toJson(await lookup.run(context as never, { params: params as never, db, signal, now }));
      if (!Array.isArray(found) || !found.every(isRecord))
        throw new FlowError("A look-up for offers must give a list of objects.");
      const rows = found.slice(0, MAX_OFFERS);
      // A row that cannot be put into words fails here, and not in the step that would ask about it.
      for (const row of rows) fill(`${say} ${short}`, row, PLAIN_ENGLISH);
      return rows;
    },
  };
}

/** The offers that differ from what was asked for in no field that they share with it. */
export function agreeing(offers: readonly Offer[], params: JsonObject): Offer[] {
  return offers.filter(({ content }) =>
    Object.entries(params).every(([name, wanted]) => !(name in content) || sameJson(content[name], wanted)),
  );
}

export function shortly({ say, short = say }: Source, { content }: Offer, language: Language): string {
  return fill(language.translate(short), content, language);
}

/** The one offer that has a word of the text which no other has. */
function named(offers: readonly Offer[], texts: readonly string[], text: string): Offer | undefined {
  const words = wordsOf(text);
  if (words.some((word) => /^(not?|dont|except|menos)$/.test(word))) return undefined;
  const own = texts.map((it) => wordsOf(it).filter((word) => /^\p{L}{4,}$/u.test(word)));
  const found = offers.filter((_, at) =>
    words.some((word) => own.every((others, index) => others.includes(word) === (index === at))),
  );
  return found.length === 1 ? found[0] : undefined;
}

/** The field as it stands while these are on offer: it takes an id, and gives that offer's content. */
export function onOffer(value: Value, source: Source, offers: readonly Offer[], language: Language): Value {
  return {
    ...value,
    schema: {
      type: "string",
      enum: offers.map(({ id }) => id),
      description: "The id of the offer that the caller chose.",
    },
    parse(raw) {
      const found = offers.find(({ id }) => id === raw);
      return found ? { ok: true, value: found.content } : value.parse(raw);
    },
    fromWords(text) {
      const texts = offers.map(({ content }) => fill(language.translate(source.say), content, language));
      return named(offers, texts, text)?.id;
    },
    menu: {
      items: offers.map((it) => ({ words: shortly(source, it, language), raw: it.id })),
      pageSize: OFFERS_AT_A_TIME,
    },
  };
}
