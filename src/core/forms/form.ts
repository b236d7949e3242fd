import type { Effect, EffectFunction } from "../effect.ts";
import { FlowError } from "../errors.ts";
import type { Saga } from "../saga.ts";
import type { Params, ParamValues } from "../values/value.ts";

type Field<TFields> = keyof TFields & string;

/** An optional field that was not given is left out. */
export type FormValues<TFields, TAll = ParamValues<TFields>> = {
  [K in keyof TAll as undefined extends TAll[K] ? never : K]: TAll[K];
} & { [K in keyof TAll as undefined extends TAll[K] ? K : never]?: TAll[K] };

export interface FormDefinition<TFields extends Params = Params, TContext = never> {
  /** Tells the model when to take its action. */
  description?: string;
  /** What a caller says to ask for it, for the local engine. */
  phrases?: readonly string[];
  /** In the order in which they are asked for. */
  fields: TFields;
  /** Questions in place of the usual ones. An optional field is asked for only if it has one. */
  ask?: Partial<Record<Field<TFields>, string>>;
  /** Fields that are read back as soon as they are given. */
  confirm?: readonly Field<TFields>[];
  /** A field is cleared when one that it depends on is corrected. An offer depends on its look-up's params. */
  dependsOn?: Partial<Record<Field<TFields>, readonly Field<TFields>[]>>;
  /** Gives the reason, for the caller, why a value cannot be used. */
  check?: {
    [K in keyof TFields]?: (
      value: NonNullable<ParamValues<TFields>[K]>,
      context: TContext,
    ) => string | false | undefined;
  };
  /** The caller's own records, which a misheard name or code is matched against. */
  among?: Partial<Record<Field<TFields>, (context: TContext) => readonly string[]>>;
}

export interface Needs<TContext> {
  /** Never set. It carries the type of the context that a check or a look-up is given. */
  readonly needs?: (context: TContext) => void;
}

/** TypeScript infers nothing through a type that is mapped over the fields, but does from a branch not taken. */
type Inferring<TContext> = [TContext] extends [never]
  ? {
      check?: Record<string, (value: never, context: TContext) => unknown>;
      among?: Record<string, (context: TContext) => unknown>;
    }
  : unknown;

/** What all the look-ups of a form's offers need of the context. */
type OffersNeed<TFields> = {
  [K in keyof TFields]: "needs" extends keyof TFields[K]
    ? NonNullable<TFields[K]["needs"]>
    : (context: unknown) => void;
}[keyof TFields] extends (context: infer TContext) => void
  ? TContext
  : unknown;

export interface Form<TValues = object, TContext = never> extends Needs<TContext> {
  /** For Ringfence's own use. */
  readonly definition: FormDefinition;
  /** The values once the form is done, with that in their type. Throws if one is missing. */
  filled(values: Partial<TValues>): TValues;
}

/**
 * Values that one action takes in any order and number. A state with `meta.form` asks for those that are missing.
 *
 * @example
 * const identify = form({ fields: { name: personName(), birthDate: date({ when: "past" }) } });
 */
export function form<TFields extends Params, TContext = unknown>(
  definition: FormDefinition<TFields, TContext> & Inferring<TContext>,
): Form<FormValues<TFields>, TContext & OffersNeed<TFields>> {
  return {
    definition: definition as FormDefinition,
    filled(values) {
      const given: Record<string, unknown> = values;
      const missing = Object.entries(definition.fields).find(
        ([name, it]) => !it.optional && (given[name] ?? null) === null,
      );
      if (missing) throw new FlowError(`The form has no ${missing[0]} yet.`);
      return values as FormValues<TFields>;
    },
  };
}

/** An effect's `run` is a method, which TypeScript would let ask for more than it is given. */
type Write<TInput> = (Omit<Effect, "run"> & { run: EffectFunction<TInput, unknown> }) | Saga<TInput>;

export interface RequestDefinition<TFields extends Params = Params, TContext = never>
  extends FormDefinition<TFields, TContext> {
  /** What the caller wants to do, such as "book an appointment". */
  label: string;
  /** One sentence of the plan that the caller must agree to, such as "I will book {slot}." */
  readBack: string;
  /** It gets the values, and whom the caller has been verified as. */
  write: Write<FormValues<NoInfer<TFields>> & { identity: string }>;
  /** Said once the write has returned. Its output is `{result}`. */
  done: string;
}

export interface Request<TContext = never> extends Needs<TContext> {
  /** For Ringfence's own use. */
  readonly request: RequestDefinition;
}

/**
 * A form that ends in a write. A state with `meta.agenda` gathers it, reads it back, and writes it on consent.
 *
 * @example
 * const book = request({
 *   label: "book a table",
 *   fields: { guests: integer({ min: 1, max: 8 }), day: date({ when: "future" }) },
 *   readBack: "I will book a table for {guests} on {day}.",
 *   write: bookTable,
 *   done: "Your table is booked.",
 * });
 */
export function request<TFields extends Params, TContext = unknown>(
  definition: RequestDefinition<TFields, TContext> & Inferring<TContext>,
): Request<TContext & OffersNeed<TFields>> {
  return { request: definition as unknown as RequestDefinition };
}

/** The action of the form "newPatient" is NEW_PATIENT. */
export function actionOf(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toUpperCase();
}
