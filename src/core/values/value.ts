import type { Json, JsonObject } from "../json.ts";

/** A `hint` is fit to say to the caller. From a single value, it follows the label: "must be 4 digits." */
export type Parsed<T> = { ok: true; value: T } | { ok: false; hint: string };

/**
 * - `more`: the entry may go on; `#` or a pause ends it.
 * - `full`: it has its full length.
 * - `foreign`: no value starts with these keys.
 */
export type KeyProgress = "more" | "full" | "foreign";

export interface ValueOptions {
  /** What the caller calls it, such as "customer number". Defaults to the parameter's name. */
  label?: string;
}

/** The type of an action's parameter: how a model, a voice and a keypad each supply it. */
export interface Value<T = unknown> extends ValueOptions {
  readonly kind: "digits" | "money" | "choice" | "text";
  readonly schema: JsonObject;
  /** Checks what a model sent, or what `fromWords` or `keypad.read` gave. */
  parse(raw: unknown): Parsed<T>;
  /** Finds the value in a transcript. Nothing is found when the words are ambiguous. */
  fromWords(text: string): Json | undefined;
  readonly keypad?: { progress(keys: string): KeyProgress; read(keys: string): Json };
  /** The digit count, for `digits`. */
  readonly length?: number;
  /** The options, for `choice`. */
  readonly options?: readonly string[];
  readonly secret?: { readonly spoken: boolean; readonly inner: Value<string> };
}

export type Params = Record<string, Value>;

export type ParamValues<P> = { -readonly [K in keyof P]: P[K] extends Value<infer T> ? T : never };
