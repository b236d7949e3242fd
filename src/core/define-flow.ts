import {
  type AnyStateMachine,
  createMachine,
  fromPromise,
  type MachineContext,
  type UnknownMachineConfig,
} from "xstate";
import { type Target, USUAL_RING_MS } from "./call-control.ts";
import type { ActionDefinition, CallEvent, Lookup, MastraTool } from "./definition.ts";
import { definitionProblems } from "./definition-problems.ts";
import type { Effect } from "./effect.ts";
import { FlowError, messageOf } from "./errors.ts";
import { ENTERED, type Flow, LEFT, type Limits, USUAL_LIMITS } from "./flow.ts";
import { NO_OPENING, type Opening } from "./input.ts";
import { type Language, type Locale, languageFor, type Translations } from "./language.ts";
import { machineProblems } from "./machine-problems.ts";
import type { FlowConfig, Spelt } from "./machine-types.ts";
import { readPhoneNumber } from "./phone-number.ts";
import type { Phrases } from "./phrases.ts";
import type { Saga } from "./saga.ts";
import { allNodes } from "./state-nodes.ts";
import { begin } from "./step.ts";
import type { Lines } from "./stock-lines.ts";
import type { Upgrade } from "./upgrade.ts";
import type { Params, ParamValues } from "./values/value.ts";
import { spokenName } from "./words.ts";

interface Definition<TContext, TActions, TEffects, TTools, TTargets, TInputs, TMachine> {
  /** Lower-case letters, digits and dashes. Stored with each run. */
  name: string;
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
  /** What must be given to place a call with this flow. */
  inputs?: TInputs;
  /** The machine's starting context, which must be JSON, or a pure function that makes it from the call. */
  context?: TContext | ((opening: Opening<Partial<ParamValues<TInputs>>>) => TContext);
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
  actions: TActions;
  effects?: TEffects;
  tools?: TTools;
  /** An XState config, which is then typed from the rest of the flow, or a machine that is already built. */
  machine: TMachine | AnyStateMachine;
}

type AnyDefinition = Definition<object, object, object, object, object, object, object>;

// An endless chain of `always` transitions would otherwise hang the whole server.
const MAX_MICROSTEPS = 1_000;

/**
 * Defines a flow, and throws a `FlowError` that lists whatever is wrong with it.
 *
 * @example
 * export default defineFlow({
 *   name: "hello",
 *   actions: { FINISH: { phrases: ["goodbye"] } },
 *   machine: {
 *     initial: "chatting",
 *     states: {
 *       chatting: { meta: { instructions: "Make small talk." }, on: { FINISH: "done" } },
 *       done: { type: "final" },
 *     },
 *   },
 * });
 */
export function defineFlow<
  TContext extends MachineContext,
  TActions extends Record<string, ActionDefinition<keyof TEffects & string>>,
  const TMachine extends FlowConfig<TContext, TActions, TEffects, TTools, TTargets> &
    Spelt<TMachine, keyof TActions | CallEvent["type"]>,
  TEffects extends Record<string, Effect | Saga> = Record<never, never>,
  TTools extends Record<string, Lookup<TContext> | MastraTool> = Record<never, never>,
  TTargets extends Record<string, string | Target> = Record<never, never>,
  TInputs extends Params = Record<never, never>,
>(definition: Definition<TContext, TActions, TEffects, TTools, TTargets, TInputs, TMachine>): Flow {
  const refuse = (problems: string[]): void => {
    if (problems.length === 0) return;
    const name = typeof definition?.name === "string" ? ` "${definition.name}"` : "";
    throw new FlowError([`The flow${name} cannot be used:`, ...problems].join("\n  - "));
  };
  const attempt = (work: () => unknown): string[] => {
    try {
      const found = work();
      return Array.isArray(found) ? found : [];
    } catch (error) {
      return [messageOf(error).replaceAll("\n", " ")];
    }
  };

  refuse(definitionProblems(definition));
  let machine!: AnyStateMachine;
  refuse(attempt(() => (machine = buildMachine(definition))));
  const flow: Flow = {
    kind: "ringfence.flow",
    name: definition.name,
    title: definition.title ?? spokenName(definition.name),
    version: definition.version ?? 1,
    persona: definition.persona ?? "",
    demo: definition.demo ?? {},
    migrations: definition.migrations ?? [],
    actions: new Map(Object.entries(definition.actions)),
    effects: new Map(Object.entries(definition.effects ?? {})),
    tools: new Map(Object.entries(definition.tools ?? {})),
    targets: new Map(Object.entries(definition.targets ?? {}).map(([name, it]) => [name, wholeTarget(it)])),
    inputs: definition.inputs ?? {},
    ...languagesOf(definition),
    limits: { ...USUAL_LIMITS, ...given(definition.limits) },
    upgrades: new Map(Object.entries(definition.upgrades ?? {}).map(([from, it]) => [Number(from), it])),
    identity: definition.identity as Flow["identity"],
    machine,
  };
  refuse(attempt(() => machineProblems(flow)));
  refuse(attempt(() => begin(flow, { at: 0, correlationId: "", opening: NO_OPENING })));
  return flow;
}

function given<T extends object>(fields: Partial<T> = {}): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

function languagesOf({
  locale = "en",
  timeZone = "UTC",
  translations = {},
  lines,
  phrases,
}: Pick<AnyDefinition, "locale" | "timeZone" | "translations" | "lines" | "phrases">): Pick<
  Flow,
  "language" | "languages"
> {
  const own = { timeZone, lines, phrases };
  const language = languageFor(locale, own);
  const others = (Object.keys(translations) as Locale[]).map((other): [Locale, Language] => [
    other,
    languageFor(other, { ...own, translations: translations[other] ?? {} }),
  ]);
  return { language, languages: new Map([[locale, language], ...others]) };
}

function wholeTarget(target: string | Target): Required<Target> {
  const { to, ringMs = USUAL_RING_MS }: Target = typeof target === "string" ? { to: target } : target;
  return { to: readPhoneNumber(to) ?? to, ringMs };
}

/** The opening travels as XState's `input`. A machine's own context function has never been given one. */
function contextOf(flows: unknown, machines: unknown): UnknownMachineConfig["context"] {
  if (typeof flows === "function") return ({ input }: { input: unknown }) => flows(input);
  if (flows || typeof machines !== "function") return (flows ?? machines ?? {}) as MachineContext;
  return (args: object) => machines({ ...args, input: undefined });
}

function buildMachine(definition: {
  name: string;
  context?: unknown;
  effects?: object;
  machine: object;
}): AnyStateMachine {
  const built = "implementations" in definition.machine ? (definition.machine as AnyStateMachine) : undefined;
  const config = (built?.config ?? definition.machine) as UnknownMachineConfig;
  // XState only needs each effect's name to resolve: a pure transition never starts an actor.
  const actors = Object.keys(definition.effects ?? {}).map((name) => [name, fromPromise(async () => {})]);
  const machine: AnyStateMachine = createMachine(
    {
      id: definition.name,
      ...config,
      context: contextOf(definition.context, config.context),
      options: { maxIterations: MAX_MICROSTEPS, ...config.options },
    },
    { ...built?.implementations, actors: Object.fromEntries(actors) },
  );
  for (const node of allNodes(machine.root)) {
    node.entry = [{ type: ENTERED, params: node.id }, ...node.entry];
    node.exit = [...node.exit, { type: LEFT, params: node.id }];
  }
  return machine;
}
