import {
  type AnyStateMachine,
  createMachine,
  enqueueActions,
  fromPromise,
  type MachineContext,
  type UnknownAction,
  type UnknownMachineConfig,
} from "xstate";
import { FlowError } from "./errors.ts";
import { ENTERED, LEAVING, LEFT, TAKEN } from "./flow.ts";
import type { Pieces } from "./forms/additions.ts";
import { expanded } from "./forms/compile.ts";
import { isRecord, type JsonObject } from "./json.ts";
import { allNodes, doesSomething, transitionId, transitionsFrom } from "./state-nodes.ts";

// An endless chain of `always` transitions would otherwise hang the whole server.
const MAX_MICROSTEPS = 1_000;

interface Source {
  name: string;
  context?: unknown;
  machine: object;
}

function builtIn({ machine }: Source): AnyStateMachine | undefined {
  return "implementations" in machine ? (machine as AnyStateMachine) : undefined;
}

function configOf(source: Source): UnknownMachineConfig {
  return (builtIn(source)?.config ?? source.machine) as UnknownMachineConfig;
}

/** The opening travels as XState's `input`. A machine's own context function has never been given one. */
function contextOf(flows: unknown, machines: unknown): UnknownMachineConfig["context"] {
  if (typeof flows === "function") return ({ input }: { input: unknown }) => flows(input);
  if (flows || typeof machines !== "function") return (flows ?? machines ?? {}) as MachineContext;
  return (args: object) => machines({ ...args, input: undefined });
}

/** A form's field may be given in the context too, to start it with some values. */
function withForms(
  context: UnknownMachineConfig["context"],
  added: JsonObject,
): UnknownMachineConfig["context"] {
  const joined = (own: MachineContext = {}): MachineContext => {
    if ("forms" in added && "forms" in own)
      throw new FlowError('Forms keep their notes in the context field "forms". Rename yours.');
    const taken = Object.keys(added).find((name) => name in own && !isRecord(own[name]));
    if (taken)
      throw new FlowError(
        `The form ${taken} keeps its values in the context field of that name. Rename one.`,
      );
    return { ...added, ...own };
  };
  if (Object.keys(added).length === 0) return context;
  return typeof context === "function" ? (args: never) => joined(context(args)) : joined(context);
}

/** XState takes a named action to be a function, and `say()` and its kin are data. */
function namedData(source: Source): Map<string, UnknownAction> {
  const named: [string, unknown][] = Object.entries(builtIn(source)?.implementations.actions ?? {});
  return new Map(named.flatMap(([name, it]) => (isRecord(it) ? [[name, it as UnknownAction]] : [])));
}

export function buildMachine(
  source: Source,
  effects: Iterable<string>,
  pieces: Pieces,
  added: JsonObject,
): AnyStateMachine {
  const config = configOf(source);
  // XState only needs each effect's name to resolve: a pure transition never starts an actor.
  const actors = [...effects].map((name) => [name, fromPromise(async () => {})]);
  const implementations = builtIn(source)?.implementations;
  const data = namedData(source);
  // They are written out where a state names them, for the checks to see. This serves `enqueue("name")`.
  const enqueued = [...data].map(([name, it]) => [
    name,
    enqueueActions(({ enqueue }) => enqueue(it as never)),
  ]);
  const writtenOut = (actions: readonly UnknownAction[]): UnknownAction[] =>
    actions.map((it) => data.get(typeof it === "string" ? it : Object(it).type) ?? it);
  const machine: AnyStateMachine = createMachine(
    {
      ...expanded(pieces, { ...config, id: config.id ?? source.name }),
      context: withForms(contextOf(source.context, config.context), added),
      options: { maxIterations: MAX_MICROSTEPS, ...config.options },
    },
    {
      ...implementations,
      actions: { ...implementations?.actions, ...Object.fromEntries(enqueued) },
      actors: Object.fromEntries(actors),
    },
  );
  for (const node of allNodes(machine.root)) {
    node.entry = [{ type: ENTERED, params: node.id }, ...writtenOut(node.entry)];
    const leaving = node.exit.length > 0 ? [{ type: LEAVING }] : [];
    node.exit = [...leaving, ...writtenOut(node.exit), { type: LEFT, params: node.id }];
    for (const [at, transition] of transitionsFrom(node).entries()) {
      if (doesSomething(transition))
        transition.actions = [
          ...writtenOut(transition.actions),
          { type: TAKEN, params: transitionId(node, at) },
        ];
    }
  }
  return machine;
}
