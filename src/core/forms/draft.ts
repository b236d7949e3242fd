import { sameJson } from "../digest.ts";
import type { Json, JsonObject } from "../json.ts";
import type { Locale } from "../language.ts";
import type { Lines } from "../stock-lines.ts";
import type { FormDefinition } from "./form.ts";
import { type Offer, sourceOf } from "./offer.ts";

/** Why a field is asked for again. */
export interface Doubt {
  /** A flow's own text, or with `locale` one that is in that language already. */
  say?: string;
  locale?: Locale;
  /** A stock line in its place, about these values. */
  line?: keyof Lines;
  about?: Json[];
  /** It is the question, and not a remark before it. */
  asks?: true;
  keep?: Json;
}

export interface Batch {
  serial: number;
  params: JsonObject;
  offers: Offer[];
  expired?: true;
}

/** What a form knows of one field, apart from its value. */
export interface Note {
  doubt?: Doubt;
  batch?: Batch;
  unconfirmed?: true;
  rejections?: number;
  skipped?: true;
  /** It is to be asked for, although it is optional or only one offer fits. */
  wanted?: true;
}

/** One filling of a form. */
export interface Draft {
  values: JsonObject;
  notes: Record<string, Note>;
}

/** What one action has given. */
export interface Given {
  /** Null where the caller wants none. */
  values: JsonObject;
  doubts: Record<string, Doubt>;
}

export const BLANK: Draft = { values: {}, notes: {} };

export function noted(draft: Draft, field: string, note: Note): Draft {
  return { ...draft, notes: { ...draft.notes, [field]: { ...draft.notes[field], ...note } } };
}

export function withValue(draft: Draft, field: string, value: Json, unconfirmed = false): Draft {
  const answered = {
    doubt: undefined,
    skipped: undefined,
    wanted: undefined,
    unconfirmed: unconfirmed || undefined,
  };
  return noted({ ...draft, values: { ...draft.values, [field]: value } }, field, answered);
}

export function dependenciesOf(form: FormDefinition, field: string): string[] {
  return [
    ...(form.dependsOn?.[field] ?? []),
    ...Object.keys(sourceOf(form.fields[field])?.lookup.params ?? {}),
  ];
}

/** Takes a field's value away, with those of all the fields that depend on it. */
export function cleared(form: FormDefinition, draft: Draft, field: string, note: Note = {}): Draft {
  const { [field]: old, ...values } = draft.values;
  const own = noted({ ...draft, values }, field, {
    doubt: undefined,
    unconfirmed: undefined,
    wanted: undefined,
    ...note,
  });
  // An offer was made for other params even when one of them is only now given.
  return Object.keys(form.fields)
    .filter(
      (other) =>
        dependenciesOf(form, other).includes(field) && (old !== undefined || sourceOf(form.fields[other])),
    )
    .reduce((so, other) => cleared(form, so, other), own);
}

function withRejection(draft: Draft, field: string): Draft {
  return noted(draft, field, { rejections: (draft.notes[field]?.rejections ?? 0) + 1 });
}

export function rejected(form: FormDefinition, draft: Draft, field: string): Draft {
  return cleared(form, withRejection(draft, field), field, { wanted: true });
}

/** `confirming`: the field that is being read back, so that another value for it counts as a rejection. */
export function merged(
  form: FormDefinition,
  before: Draft,
  { values, doubts }: Given,
  confirming?: string,
): Draft {
  // Fields depend only on earlier ones, so none that is given here is cleared by a later one.
  return Object.keys(form.fields).reduce((draft, field) => {
    const [value, doubt] = [values[field], doubts[field]];
    if (value === null) return cleared(form, draft, field, { skipped: true });
    if (!doubt && (value === undefined || sameJson(value, draft.values[field]))) return draft;
    const emptied = cleared(form, field === confirming ? withRejection(draft, field) : draft, field, {
      doubt,
    });
    return value === undefined ? emptied : withValue(emptied, field, value, form.confirm?.includes(field));
  }, before);
}

export function paramsFor(form: FormDefinition, { values }: Draft, field: string): JsonObject {
  const names = Object.keys(sourceOf(form.fields[field])?.lookup.params ?? {});
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
}

/** The offers for a field, unless they have run out or were made for other values. */
export function standing(form: FormDefinition, draft: Draft, field: string): Batch | undefined {
  const batch = draft.notes[field]?.batch;
  return batch && !batch.expired && sameJson(batch.params, paramsFor(form, draft, field)) ? batch : undefined;
}

export function offerFields({ fields }: FormDefinition): string[] {
  return Object.keys(fields).filter((field) => sourceOf(fields[field]));
}

export function withoutBatches(draft: Draft, fields: readonly string[]): Draft {
  return fields.reduce((so, field) => noted(so, field, { batch: undefined }), draft);
}

export function holdsBatch({ notes }: Pick<Draft, "notes">, serial: number): boolean {
  return Object.values(notes).some(({ batch }) => batch?.serial === serial && !batch.expired);
}

/** With no serial, all of its offers run out. */
export function expired<T extends Pick<Draft, "notes">>(draft: T, serial?: number): T {
  const notes = Object.entries(draft.notes).map(([field, { batch, ...note }]) => {
    const over = batch && (serial === undefined || batch.serial === serial);
    return [field, { ...note, batch: over ? { ...batch, offers: [], expired: true } : batch }];
  });
  return { ...draft, notes: Object.fromEntries(notes) };
}
