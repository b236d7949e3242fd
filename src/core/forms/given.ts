import type { Json } from "../json.ts";
import type { Language } from "../language.ts";
import { complaintOf } from "../values/params.ts";
import type { Params, Parsed, Setting } from "../values/value.ts";
import type { Draft, Given } from "./draft.ts";
import type { FormDefinition } from "./form.ts";
import { onOffer, sourceOf } from "./offer.ts";
import { offersOf } from "./questions.ts";

/** A form's fields as its action takes them now. A field with nothing on offer is left out. */
export function openFields(form: FormDefinition, drafts: readonly Draft[], language: Language): Params {
  const open = Object.entries(form.fields).flatMap(([field, value]) => {
    const source = sourceOf(value);
    if (!source) return [[field, value]];
    const offers = drafts.flatMap((draft) => offersOf(form, draft, field));
    return offers.length > 0 ? [[field, onOffer(value, source, offers, language)]] : [];
  });
  return Object.fromEntries(open);
}

/**
 * Keeps every value that can be used, and a doubt for each that cannot. It is refused only if it names
 * something that is not on offer, or if nothing in it is of any use.
 */
export function readGiven(
  form: FormDefinition,
  draft: Draft,
  raw: Record<string, unknown>,
  { language, now, keyed }: Setting & { keyed: boolean },
): Parsed<Given> {
  const open = openFields(form, [draft], language);
  const given: Given = { values: {}, doubts: {} };
  const complaints: string[] = [];
  for (const field of Object.keys(form.fields)) {
    const [value, said] = [open[field], raw[field]];
    // Models fill the fields that they have nothing for with null or "".
    if (said === undefined || said === null || said === "") continue;
    const kept = keyed ? undefined : draft.notes[field]?.doubt?.keep;
    const parsed = value?.parse(said, { language, now, kept });
    if (parsed?.ok) {
      given.values[field] = (parsed.value ?? null) as Json;
      continue;
    }
    if (!value || !parsed || sourceOf(value)) return { ok: false, hint: language.lines.notOnOffer };
    const { question, keep } = parsed;
    const say = complaintOf(field, value, parsed, language);
    if (question) given.doubts[field] = { say, locale: language.locale, asks: true, keep };
    else if (keep !== undefined && !keyed) given.doubts[field] = { line: "goOn", asks: true, keep };
    else {
      given.doubts[field] = { say, locale: language.locale };
      // A refusal would leave the earlier parts in place, to spoil the next try too.
      if (kept === undefined) complaints.push(say);
    }
  }
  const count = Object.keys({ ...given.values, ...given.doubts }).length;
  return count > 0 && complaints.length === count
    ? { ok: false, hint: complaints.join(" ") }
    : { ok: true, value: given };
}
