import type { Json, JsonObject } from "../json.ts";
import { type Language, PLAIN_ENGLISH } from "../language.ts";

/** Why something is not yet a value. All its words are fit to say to the caller, in their language. */
export interface Unparsed {
  ok: false;
  /** From a single value, it follows the label: "must be 4 digits." */
  hint: string;
  /** Set when it could mean several things: a whole sentence that settles which. */
  question?: string;
  /** What the next answer adds to. Without a `question`, the caller has only not finished. */
  keep?: Json;
}

export type Parsed<T> = { ok: true; value: T } | Unparsed;

/** All that parsing may depend on. */
export interface Setting {
  language: Language;
  /** When the caller said it, in milliseconds since the Unix epoch. */
  now: number;
  /** The `keep` of their last answer for this value. */
  kept?: Json;
}

/** Long enough for someone to find the next letter, or group of digits, on a card. */
export const DICTATION_PAUSE_MS = 1_200;

export const NO_SETTING: Setting = { language: PLAIN_ENGLISH, now: 0 };

/**
 * - `more`: the entry may go on; `#` or a pause ends it.
 * - `full`: it has its full length.
 * - `foreign`: no value starts with these keys.
 */
export type KeyProgress = "more" | "full" | "foreign";

export interface Keypad {
  progress(keys: string): KeyProgress;
  /** Gives what `parse` takes. */
  read(keys: string, language?: Language): Json;
  /** A sentence that says how to key it in. A `choice` has none, as its options are listed. */
  help?(language: Language): string;
}

export interface ValueOptions {
  /** What the caller calls it, such as "customer number". Defaults to the parameter's name. */
  label?: string;
  /** What a caller might say, for `ringfence check` to try beside its own examples. */
  examples?: readonly Json[];
}

/** The type of an action's parameter: how a model, a voice and a keypad each supply it. */
export interface Value<T = unknown> extends ValueOptions {
  readonly kind: string;
  readonly schema: JsonObject;
  /** Checks what a model sent, or what `fromWords` or `keypad.read` gave. */
  parse(raw: unknown, setting?: Setting): Parsed<T>;
  /** Finds the value in a transcript, in a form that `parse` takes. Two values give nothing. */
  fromWords(text: string, language?: Language): Json | undefined;
  /** The value in words that can be said aloud. */
  readBack?(value: T, language: Language): string;
  /** The same letter by letter, for when a read-back has been rejected. */
  spell?(value: T, language: Language): string;
  readonly keypad?: Keypad;
  /** People pause within it, so it takes this long a pause to end their turn. */
  readonly pauseMs?: number;
  /** It may be left out, and is then undefined. */
  readonly optional?: true;
  /** The digit count, for `digits`. */
  readonly length?: number;
  /** The options, for `choice`. */
  readonly options?: readonly string[];
  /** What keys choose among, in place of `options`, and how many of them are read out at a time. */
  readonly menu?: { items: readonly { words: string; raw: Json }[]; pageSize: number };
  /** The type of each item, for `list`. */
  readonly item?: Value;
  /** The parts, for `record`. */
  readonly fields?: Params;
  readonly secret?: { readonly spoken: boolean; readonly inner: Value<string> };
}

export type Params = Record<string, Value>;

export type ParamValues<P> = { -readonly [K in keyof P]: P[K] extends Value<infer T> ? T : never };
