import { sameJson } from "../digest.ts";
import { FlowError } from "../errors.ts";
import type { Json, JsonObject } from "../json.ts";
import { closest } from "../values/closest.ts";
import type { Value } from "../values/value.ts";
import {
  cleared,
  type Doubt,
  type Draft,
  noted,
  paramsFor,
  standing,
  withoutBatches,
  withValue,
} from "./draft.ts";
import type { FormDefinition } from "./form.ts";
import { agreeing, sourceOf } from "./offer.ts";

/** Read-backs of a field that the caller may reject before another route is tried. */
export const MAX_REJECTIONS = 2;

/**
 * - `empty`: the look-up found nothing, and there is no answer that could change that.
 * - `stuck`: the caller has rejected the field too often.
 */
export interface Need {
  step: "ask" | "find" | "confirm" | "empty" | "stuck";
  field: string;
}

function isHopeless(value: Value, { values, notes }: Draft, field: string): boolean {
  const most = MAX_REJECTIONS + (value.keypad ? 1 : 0);
  // A rejection that came with a new value has that value read back first.
  return (notes[field]?.rejections ?? 0) >= most + (values[field] === undefined ? 0 : 2);
}

/** What a form must do next, or nothing when it is complete. */
export function needOf(form: FormDefinition, draft: Draft): Need | undefined {
  for (const [field, value] of Object.entries(form.fields)) {
    const { doubt, wanted, skipped, unconfirmed } = draft.notes[field] ?? {};
    const missing = draft.values[field] === undefined;
    if (skipped && !doubt) continue;
    if ((missing || unconfirmed) && isHopeless(value, draft, field)) return { step: "stuck", field };
    if (sourceOf(value)) {
      const batch = standing(form, draft, field);
      if (!batch) return { step: "find", field };
      if (batch.offers.length === 0 && value.optional) continue;
      if (batch.offers.length === 0) return { step: "empty", field };
    }
    if (missing && (!value.optional || doubt || wanted || form.ask?.[field] || sourceOf(value)))
      return { step: "ask", field };
    if (!missing && unconfirmed) return { step: "confirm", field };
  }
  return undefined;
}

/** Takes in a look-up's rows. If there are none, the last answer that led to them is asked for again. */
export function withOffers(
  form: FormDefinition,
  draft: Draft,
  field: string,
  serial: number,
  rows: JsonObject[],
): Draft {
  const params = paramsFor(form, draft, field);
  const offers = rows.map((content, at) => ({ id: `${field}-${serial}-${at + 1}`, content }));
  const found = noted(draft, field, { batch: { serial, params, offers } });
  const cause = Object.keys(form.fields).findLast((name) => name in params && !form.fields[name]?.optional);
  if (rows.length > 0 || !cause || form.fields[field]?.optional) return found;
  const none = sourceOf(form.fields[field])?.none;
  return cleared(form, withoutBatches(draft, [field]), cause, {
    doubt: none ? { say: none } : { line: "noOffers" },
  });
}

function withChoice(form: FormDefinition, draft: Draft, field: string): Draft {
  const batch = standing(form, draft, field);
  const chosen = draft.values[field];
  if (!batch) return draft;
  if (chosen !== undefined) {
    const stands = batch.offers.some(({ content }) => sameJson(content, chosen));
    return stands ? draft : cleared(form, draft, field, { doubt: { line: "offerGone" } });
  }
  const [only, second] = agreeing(batch.offers, batch.params);
  const { doubt, wanted } = draft.notes[field] ?? {};
  const obvious = only && !second && !doubt && !wanted && !form.fields[field]?.optional;
  return obvious ? withValue(draft, field, only.content, form.confirm?.includes(field)) : draft;
}

function matched(form: FormDefinition, draft: Draft, field: string, known: readonly string[]): Draft {
  const heard = String(draft.values[field]);
  const [best, ...rivals] = known.includes(heard) ? [heard] : closest(heard, known);
  const refuse = (doubt: Doubt): Draft => cleared(form, draft, field, { doubt });
  if (best === undefined) return refuse({ line: "notFound", about: [heard] });
  if (rivals.length > 0) return refuse({ line: "whichMeant", about: [best, ...rivals], asks: true });
  if (best === heard) return draft;
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return withValue(draft, field, best, draft.notes[field]?.unconfirmed || plain(best) !== plain(heard));
}

/** Applies all that needs the flow's context, and so must wait for the form's own state: offers, records, checks. */
export function settled(form: FormDefinition, before: Draft, context: JsonObject): Draft {
  return Object.entries(form.fields).reduce((so, [field, value]) => {
    let draft = sourceOf(value) ? withChoice(form, so, field) : so;
    const known = draft.values[field] === undefined ? undefined : form.among?.[field]?.(context as never);
    if (known) draft = matched(form, draft, field, known);
    const given: Json | undefined = draft.values[field];
    if (given === undefined) return draft;
    const objection = form.check?.[field]?.(given as never, context as never);
    if (objection && typeof objection !== "string")
      throw new FlowError(
        `check.${field} must give the reason why the value cannot be used, or false if it can.`,
      );
    // A state of the flow's own may have assigned the value.
    return objection
      ? cleared(form, draft, field, { doubt: { say: objection } })
      : noted(draft, field, { doubt: undefined });
  }, before);
}
