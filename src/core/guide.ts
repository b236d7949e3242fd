import type { ActionDefinition, StateMeta } from "./definition.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Language } from "./language.ts";
import type { Text } from "./template.ts";
import type { Params, Parsed, Setting } from "./values/value.ts";

// What forms add to an action and to a state's meta. The rest of what they compile to is plain XState.

/** An action that takes any subset of a form's fields. */
export interface Gathering {
  fields: Params;
  /** Whether the open question or read-back is about this form. `held`: the state only keeps its values. */
  inHand(context: JsonObject, held: boolean): boolean;
  /** They follow the context, as offers do. */
  params(context: JsonObject, language: Language): Params;
  /** What the model may know of how far the caller has got. */
  facts(context: JsonObject, language: Language): JsonObject;
  /** The event's fields. `heard`: the state's required text has played. */
  read(
    raw: unknown,
    context: JsonObject,
    occasion: Setting & { keyed: boolean; heard: boolean },
  ): Parsed<Record<string, unknown>>;
}

export interface FlowAction extends ActionDefinition {
  gathers?: Gathering;
  /** The effects that a consent covers, each with its very input, in place of the whole list. */
  plan?(context: JsonObject): { effect: string; input: Json }[];
  /** It has a key only where a state's guidance gives it one. */
  keyless?: true;
}

export interface Guidance {
  /** The field that the question is about. `continues`: the answer adds to an earlier one. */
  asking?: { action: string; field: string; continues: boolean };
  /** By action. */
  keys?: Readonly<Record<string, string>>;
  /** The question for a caller on the keypad, if the prompt lists what the keys will list again. */
  keyPrompt?: string;
  /** Why the caller's last answer was not taken. */
  problem?: string;
}

export interface Meta extends Omit<StateMeta, "say" | "prompt"> {
  say?: Text;
  prompt?: Text;
  guide?(context: JsonObject, language: Language): Guidance;
}

/** The tag of a state that only chooses the next one, and so is left out of the journal's list of states. */
export const PASSING = "ringfence.passing";
