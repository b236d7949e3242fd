import type { AnyStateMachine } from "xstate";
import type { z } from "zod";
import type { Target } from "./call-control.ts";
import type { ActionDefinition, Lookup, MastraTool } from "./definition.ts";
import type { Effect } from "./effect.ts";
import type { Limits } from "./flow.ts";
import type { Form, Request } from "./forms/form.ts";
import type { Opening } from "./input.ts";
import type { Locale, Translations } from "./language.ts";
import type { InvariantOf } from "./machine-types.ts";
import type { Output } from "./no-call.ts";
import type { Phrases } from "./phrases.ts";
import type { Saga } from "./saga.ts";
import type { Lines } from "./stock-lines.ts";
import type { Upgrade } from "./upgrade.ts";
import type { Params, ParamValues } from "./values/value.ts";

export interface Definition<
  TContext,
  TActions,
  TEffects,
  TTools,
  TTargets,
  TInputs,
  TMachine,
  TForms,
  TRequests,
  TCalls extends boolean = boolean,
  TSchema extends z.ZodType = z.ZodType,
> {
  /** Lower-case letters, digits and dashes. Stored with each run. */
  name: string;
  /** With false, a run starts from its `inputs` and has no caller: see `ringfence run`. */
  calls?: TCalls;
  /** With no call: what a run gives when it is done. One whose output does not fit the schema is parked. */
  output?: Output<NoInfer<TContext>, TSchema>;
  /** With no call: it is meant to go round for ever, so `ringfence check` looks for no way to a final state. */
  endless?: boolean;
  /** A run stays with the version that it began on. Defaults to 1. */
  version?: number;
  /** By version: how a run of that version becomes one of the next. */
  upgrades?: Record<number, Upgrade>;
  /** Whom the caller has been verified as, and nothing until then. It finds their runs, to resume or erase. */
  identity?: (context: NoInfer<TContext>) => string | null | undefined;
  /** Who answers, such as "Maple Bank". */
  title?: string;
  /** Instructions that hold in every state. */
  persona?: string;
  /** Details that the browser page shows to someone trying the flow. */
  demo?: Record<string, string>;
  /** SQL scripts for the flow's own tables. Each runs once, in order: add to the list, and never edit it. */
  migrations?: readonly string[];
  /** What must be given to place a call with this flow, or to start a run of one that has no call. */
  inputs?: TInputs;
  /** The machine's starting context, which must be JSON, or a pure function that makes it from the call. */
  context?:
    | TContext
    | ((
        opening: Opening<[TCalls] extends [false] ? ParamValues<TInputs> : Partial<ParamValues<TInputs>>>,
      ) => TContext);
  /** Where `transferTo` can send a call. A caller who asks for a person is sent to the one named `person`. */
  targets?: TTargets;
  /** The IANA zone in which "tomorrow" is resolved, such as "America/Chicago". Defaults to UTC. */
  timeZone?: string;
  /** The language that the flow is written in, and that a call starts in. Defaults to "en". */
  locale?: Locale;
  /** The other languages that a call can change to. */
  translations?: Partial<Record<Locale, Translations>>;
  /** More ways to say yes, to show that one is listening, and to ask for a repair. */
  phrases?: Partial<Phrases>;
  /** In place of what a call says for itself. */
  lines?: Partial<Lines>;
  limits?: Partial<Limits>;
  actions?: TActions;
  /** Values that are gathered in any order. Each form's stand in the context under its name. */
  forms?: TForms;
  /** What a caller can put on the agenda: a form each, with the write that it ends in. */
  requests?: TRequests;
  effects?: TEffects;
  tools?: TTools;
  /** Look-ups of general knowledge. Every state offers them, so they are given no context. */
  asides?: Record<string, Lookup<Record<string, never>> | MastraTool>;
  /** What must hold at every step. `ringfence check` looks for a call that breaks one. */
  invariants?: NoInfer<readonly InvariantOf<TContext, TActions, TEffects, TMachine, TForms, TRequests>[]>;
  /** An XState config, which is then typed from the rest of the flow, or a machine that is already built. */
  machine: TMachine | AnyStateMachine;
}

export type AnyDefinition = Definition<
  never,
  Record<string, ActionDefinition>,
  Record<string, Effect | Saga>,
  Record<string, Lookup | MastraTool>,
  Record<string, string | Target>,
  Params,
  object,
  Record<string, Form>,
  Record<string, Request>
>;
