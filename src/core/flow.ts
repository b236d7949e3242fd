import type { AnyStateMachine } from "xstate";
import type { Target } from "./call-control.ts";
import type { Lookup, MastraTool } from "./definition.ts";
import type { Effect } from "./effect.ts";
import type { AnyDefinition } from "./flow-definition.ts";
import type { FlowAction } from "./guide.ts";
import type { Invariant } from "./invariant.ts";
import type { JsonObject } from "./json.ts";
import type { Language, Locale } from "./language.ts";
import type { Saga } from "./saga.ts";
import type { FieldTypes } from "./template.ts";
import type { Upgrade } from "./upgrade.ts";
import type { Params } from "./values/value.ts";

export interface Limits {
  /** How long a call may last. Defaults to 30 minutes. */
  callMs: number;
  /** How long a caller may be silent before being asked again. Defaults to 20 s. */
  silenceMs: number;
  /** How often they are asked again before the call ends. Defaults to 2. */
  reprompts: number;
  /** How long after an unfinished call `call.rang_back` is still sent. Defaults to 15 minutes. */
  ringBackMs: number;
}

export const USUAL_LIMITS: Limits = {
  callMs: 30 * 60_000,
  silenceMs: 20_000,
  reprompts: 2,
  ringBackMs: 15 * 60_000,
};

export interface FlowText {
  text: string;
  mustHear?: boolean | undefined;
}

/** What `defineFlow` returns. Its fields are for Ringfence's own use. */
export interface Flow {
  readonly kind: "ringfence.flow";
  readonly name: string;
  readonly title: string;
  readonly version: number;
  /** False if its runs have no caller. */
  readonly calls: boolean;
  readonly persona: string;
  readonly demo: Readonly<Record<string, string>>;
  readonly migrations: readonly string[];
  // Maps, because the names looked up in them come from a model and may be "constructor".
  readonly actions: ReadonlyMap<string, FlowAction>;
  readonly effects: ReadonlyMap<string, Effect | Saga>;
  /** The flows that it runs as children, at any depth. They are served wherever it is. */
  readonly children: readonly Flow[];
  readonly tools: ReadonlyMap<string, Lookup | MastraTool>;
  /** Those of the tools that every state offers. */
  readonly asides: ReadonlySet<string>;
  readonly fieldTypes: FieldTypes;
  /** The texts of its forms, which its states put together and so do not show. */
  readonly formTexts: readonly FlowText[];
  readonly targets: ReadonlyMap<string, Required<Target>>;
  readonly inputs: Params;
  /** The one that it is written in, and that a call starts in. */
  readonly language: Language;
  /** All that it speaks, that one first. */
  readonly languages: ReadonlyMap<Locale, Language>;
  readonly limits: Limits;
  readonly upgrades: ReadonlyMap<number, Upgrade>;
  readonly identity: ((context: JsonObject) => unknown) | undefined;
  readonly invariants: readonly Invariant[];
  readonly machine: AnyStateMachine;
  /** What it was made from. */
  readonly definition: AnyDefinition;
}

export interface FlowWithNoCall<TInput = never, TOutput = unknown> extends Flow {
  readonly calls: false;
  /** Never set. It carries the types. */
  readonly types?: (input: TInput) => TOutput;
}

/** Marker actions, through which a pure transition tells what it entered, left and took. */
export const ENTERED = "ringfence.entered";
/** Only a state with exit actions has it, before them. */
export const LEAVING = "ringfence.leaving";
export const LEFT = "ringfence.left";
export const TAKEN = "ringfence.taken";
