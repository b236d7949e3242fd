import {
  type AnyStateMachine,
  createMachine,
  fromPromise,
  type MachineContext,
  type UnknownMachineConfig,
} from "xstate";
import type { ActionDefinition, CallEvent, Effect, Lookup, MastraTool } from "./definition.ts";
import { definitionProblems } from "./definition-problems.ts";
import { FlowError, messageOf } from "./errors.ts";
import { ENTERED, type Flow, LEFT } from "./flow.ts";
import { machineProblems } from "./machine-problems.ts";
import type { FlowConfig, Spelt } from "./machine-types.ts";
import { allNodes } from "./state-nodes.ts";
import { begin } from "./step.ts";
import { spokenName } from "./words.ts";

interface Definition<TContext, TActions, TEffects, TTools, TMachine> {
  /** Lower-case letters, digits and dashes. Stored with each run. */
  name: string;
  /** Stored with each run. Defaults to 1. */
  version?: number;
  /** Who answers, such as "Maple Bank". */
  title?: string;
  /** Instructions that hold in every state. */
  persona?: string;
  /** Details that the browser page shows to someone trying the flow. */
  demo?: Record<string, string>;
  /** SQL scripts for the flow's own tables. Each runs once, in order: add to the list, and never edit it. */
  migrations?: readonly string[];
  /** The machine's starting context. It must be JSON. */
  context?: TContext;
  actions: TActions;
  effects?: TEffects;
  tools?: TTools;
  /** An XState config, which is then typed from the rest of the flow, or a machine that is already built. */
  machine: TMachine | AnyStateMachine;
}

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
  TActions extends Record<string, ActionDefinition>,
  const TMachine extends FlowConfig<TContext, TActions, TEffects, TTools> &
    Spelt<TMachine, keyof TActions | CallEvent["type"]>,
  TEffects extends Record<string, Effect> = Record<never, never>,
  TTools extends Record<string, Lookup<TContext> | MastraTool> = Record<never, never>,
>(definition: Definition<TContext, TActions, TEffects, TTools, TMachine>): Flow {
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
    machine,
  };
  refuse(attempt(() => machineProblems(flow)));
  refuse(attempt(() => begin(flow, { at: 0, correlationId: "" })));
  return flow;
}

function buildMachine(definition: {
  name: string;
  context?: MachineContext;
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
      context: definition.context ?? config.context ?? {},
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
