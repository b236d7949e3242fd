import { type AnyEventObject, assign } from "xstate";
import { SAY } from "../definition.ts";
import type { JsonObject } from "../json.ts";
import type { Language } from "../language.ts";
import { Wording } from "../template.ts";
import type { Draft, Note } from "./draft.ts";

/** One thing that the caller has asked for. */
export interface Item extends Draft {
  id: string;
  /** The name of its request. */
  kind: string;
  /** It is agreed to by itself, and not in a plan with those around it. */
  alone?: true;
  /** Something else came before it, so the caller is reminded of it. */
  waited?: true;
  /** The caller has said that something in it is wrong, and not yet what. */
  changing?: true;
}

export type Planned = Pick<Item, "id" | "kind" | "values">;

/** What forms keep in a machine's context, under `forms`. Runs store it, so a new field is optional. */
export interface Memory {
  /** Makes the ids of requests and offers unique in the run. */
  serial: number;
  /** By form. A form's values stand in the context under its own name. */
  notes: Record<string, Record<string, Note>>;
  /** The forms that had values when last seen, so that one which the flow has emptied starts afresh. */
  begun?: string[];
  /** The serials of the batches of offers whose timers are running. */
  timers?: number[];
  agenda: Item[];
  /** The request that the open question is about. */
  current: string | null;
  /** What is being read back or written. */
  plan: Planned[];
  /** The field that is being read back, with its form. */
  confirming: string | null;
  /** Something has been dealt with, so the question is "anything else?". */
  served: boolean;
}

export const MEMORY = "forms";

export const NO_MEMORY: Memory = {
  serial: 0,
  notes: {},
  agenda: [],
  current: null,
  plan: [],
  confirming: null,
  served: false,
};

export function memoryOf(context: JsonObject): Memory {
  // A run that was upgraded from a version with no forms has none.
  return (context[MEMORY] as unknown as Memory | undefined) ?? NO_MEMORY;
}

export function remember(context: JsonObject, change: Partial<Memory>): JsonObject {
  return { ...context, [MEMORY]: { ...memoryOf(context), ...change } as unknown as JsonObject };
}

export function ownContext({ [MEMORY]: _, ...own }: JsonObject): JsonObject {
  return own;
}

/** A piece of XState config. The flow's types end where a form's states begin. */
export type Config = Record<string, unknown>;

export function listed(given: unknown): unknown[] {
  return given === undefined ? [] : [given].flat();
}

export interface Args<TEvent = AnyEventObject> {
  context: JsonObject;
  event: TEvent;
}

export function update<TEvent = AnyEventObject>(
  change: (context: JsonObject, event: TEvent) => JsonObject,
): unknown {
  return assign(({ context, event }) => change(context, event as TEvent));
}

export function revise<TEvent>(change: (memory: Memory, event: TEvent) => Memory): unknown {
  return update<TEvent>((context, event) => remember(context, change(memoryOf(context), event)));
}

export function tell<TEvent = AnyEventObject>(
  words: (context: JsonObject, language: Language, event: TEvent) => string,
): unknown {
  return { type: SAY, params: { text: new Wording(words as Wording["say"]) } };
}
