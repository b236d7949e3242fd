import type { AnyStateMachine } from "xstate";
import type { ActionDefinition, Effect, Lookup, MastraTool } from "./definition.ts";

/** What `defineFlow` returns. Its fields are for Ringfence's own use. */
export interface Flow {
  readonly kind: "ringfence.flow";
  readonly name: string;
  readonly title: string;
  readonly version: number;
  readonly persona: string;
  readonly demo: Readonly<Record<string, string>>;
  readonly migrations: readonly string[];
  // Maps, because the names looked up in them come from a model and may be "constructor".
  readonly actions: ReadonlyMap<string, ActionDefinition>;
  readonly effects: ReadonlyMap<string, Effect>;
  readonly tools: ReadonlyMap<string, Lookup | MastraTool>;
  readonly machine: AnyStateMachine;
}

/** Marker actions on every state, through which a pure transition tells what it entered and left. */
export const ENTERED = "ringfence.entered";
export const LEFT = "ringfence.left";
