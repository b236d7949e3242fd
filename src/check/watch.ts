import { type AnyEventObject, assign } from "xstate";
import { isAmendment } from "../core/amendment.ts";
import { childOf } from "../core/child.ts";
import { assembled } from "../core/define-flow.ts";
import { SAY } from "../core/definition.ts";
import type { Flow } from "../core/flow.ts";
import type { AnyDefinition } from "../core/flow-definition.ts";
import { MEMORY } from "../core/forms/memory.ts";
import { RANG_BACK } from "../core/input.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import type { OpenEffect, Snapshot } from "../core/snapshot.ts";
import { dottedName } from "../core/state-nodes.ts";
import type { StepResult } from "../core/step.ts";
import { pathsIn, type Text } from "../core/template.ts";
import { hasForms } from "./authored.ts";
import { reporting } from "./reporting.ts";

/** The flow reads a result that its effect gives no example of. */
export class UndeclaredError extends Error {
  override name = "UndeclaredError";
}

/** What one step did with the context. A field that it wrote before it read it is not among `reads`. */
export interface Access {
  reads: Set<string>;
  writes: Set<string>;
  /** Fields that it added to. What they held decided nothing, but lives on in them. */
  amends: Set<string>;
  /** What the invariants' conditions read, once the step was taken. */
  judged: Set<string>;
  undeclared?: UndeclaredError;
}

const noAccess = (): Access => ({
  reads: new Set(),
  writes: new Set(),
  amends: new Set(),
  judged: new Set(),
});

type Code = (...args: never[]) => unknown;
type Args = { context: JsonObject; event: AnyEventObject };
type Enqueuing = Args & { enqueue(action: unknown): void; check(guard: unknown): boolean };

/** XState's own parts of a built-in action or guard. Any other function that one carries is the author's. */
const XSTATES = ["resolve", "retryResolve", "execute", "check"];

export function fieldsIn(text: Text | undefined): string[] {
  return pathsIn(text ?? "").map((path) => path.split(".")[0] ?? "");
}

function mapValues<T>(
  all: object | undefined,
  change: (value: T, key: string) => unknown,
): Record<string, never> {
  return Object.fromEntries(Object.entries(all ?? {}).map(([key, it]) => [key, change(it, key)])) as never;
}

/** As opposed to a value, such as a RegExp among a guard's params. */
function isConfig(part: unknown): part is Record<string, unknown> {
  if (!isRecord(part)) return false;
  const plain = [Object.prototype, null].includes(Object.getPrototypeOf(part));
  return plain || ["guard", "actions", "src"].some((key) => Object.hasOwn(part, key));
}

/**
 * The same flow, whose own functions tell which context fields they read and write. Two runs that differ only
 * in fields that nothing will read again behave alike, so a search need follow only one of them.
 */
export class Watch {
  readonly flow: Flow;
  /** Fields that are read outside a transition, and so matter in every state. */
  readonly always = new Set<string>();
  /** Fields that a ring-back reads of the caller's last call. */
  readonly recalled = new Set<string>();
  #access = noAccess();
  /** The guards of one step are given one context, and wrapping it is slow. */
  #last: { source: JsonObject; context: JsonObject } | undefined;
  /** By effect: the steps whose outcomes are not declared, or `true` for all of it. */
  readonly #undeclared = new Map<string, string[] | true>();
  #open: OpenEffect[] = [];
  /** The states that an invariant requires something of. */
  readonly #judged: Set<string>;

  constructor(flow: Flow) {
    this.flow = assembled(this.#definitionOf(flow.definition));
    const { forms = {} } = flow.definition;
    this.#judged = new Set(flow.invariants.flatMap((it) => ("requires" in it ? it.in : [])));
    const required = flow.invariants.flatMap((it) =>
      "requires" in it && Array.isArray(it.requires) ? it.requires : [],
    );
    const kept = flow.formTexts.flatMap(({ text }) => fieldsIn(text));
    if (hasForms(flow)) kept.push(MEMORY, ...Object.keys(forms));
    for (const field of [...required, ...kept]) this.always.add(field);
    for (const [name, effect] of flow.effects) {
      if ("steps" in effect)
        this.#undeclared.set(
          name,
          effect.steps.flatMap((it) => (it.run.outcomes ? [] : it.name)),
        );
      else if (!effect.outcomes && !childOf(effect)) this.#undeclared.set(name, true);
    }
  }

  during(before: Snapshot, step: () => StepResult): [StepResult, Access] {
    this.#open = Object.values(before.effects);
    const access = noAccess();
    this.#access = access;
    const result = step();
    const { moves = [] } = result;
    // A condition is given the context as the step has left it, unless it judges a point on the way.
    const midway =
      moves.length !== 1 || moves[0]?.passed?.some(({ node }) => this.#judged.has(dottedName(node)));
    for (const field of access.judged) if (midway || !access.writes.has(field)) access.reads.add(field);
    this.#access = noAccess();
    // XState replaces what a guard throws with an error of its own.
    return [access.undeclared ? { ...result, thrown: access.undeclared } : result, access];
  }

  #definitionOf(definition: AnyDefinition): AnyDefinition {
    const { machine, identity, forms, requests, invariants, output } = definition;
    const keep = (context: JsonObject): JsonObject => reporting(context, (field) => this.always.add(field));
    const outside =
      (code: Code, at: number): Code =>
      (...args) =>
        code(...args.with(at, keep(Object(args[at])) as never));
    const form = (it: { check?: object; among?: object }): object => ({
      ...it,
      check: mapValues(it.check, (code: Code) => outside(code, 1)),
      among: mapValues(it.among, (code: Code) => outside(code, 0)),
    });
    const judge = (context: JsonObject): JsonObject =>
      reporting(context, (field) => this.#access.judged.add(field));
    const condition = (part: unknown): unknown =>
      typeof part === "function" ? (args: Args) => part({ ...args, context: judge(args.context) }) : part;
    const built = "implementations" in machine ? Object(machine) : undefined;
    return {
      ...definition,
      identity: identity && (outside(identity, 0) as typeof identity),
      output: output && { ...output, from: (context: JsonObject) => output.from(judge(context) as never) },
      forms: mapValues(forms, (it: { definition: object }) => ({ ...it, definition: form(it.definition) })),
      requests: mapValues(requests, (it: { request: object }) => ({ ...it, request: form(it.request) })),
      invariants: invariants?.map((rule) => mapValues(rule, condition) as never),
      machine: built
        ? {
            config: this.#node(built.config),
            implementations: this.#part({ ...built.implementations, actors: {} }),
          }
        : this.#node(machine),
    };
  }

  #node(node: object): object {
    return mapValues(node, (part: unknown, key) => {
      if (key === "states") return mapValues(Object(part), (child: object) => this.#node(child));
      return ["context", "meta", "types", "schemas", "options"].includes(key) ? part : this.#part(part);
    });
  }

  #part(part: unknown): unknown {
    if (Array.isArray(part)) return part.map((it) => this.#part(it));
    if (typeof part === "function") return this.#code(part as Code);
    if (!isConfig(part)) return part;
    if (part.type !== SAY) return mapValues(part, (it) => this.#part(it));
    const fields = fieldsIn(Object(part.params).text);
    const params = (): unknown => {
      for (const field of fields) this.#read(field);
      return part.params;
    };
    return { type: SAY, params };
  }

  #code(code: Code): unknown {
    const { type, assignment } = Object(code);
    if (type === "xstate.assign") return this.#assign(assignment);
    if (!XSTATES.some((it) => it in code))
      return (args: Args, ...rest: never[]) => code(this.#args(args) as never, ...rest);
    const own = mapValues(code, (part: unknown, key) => {
      if (XSTATES.includes(key)) return part;
      if (key !== "collect") return this.#part(part);
      return (args: Enqueuing, ...rest: never[]) => (part as Code)(this.#enqueuing(args) as never, ...rest);
    });
    return Object.assign(() => {}, own);
  }

  #enqueuing(args: Enqueuing): object {
    // Not all that it can enqueue is watched.
    for (const field of Object.keys(args.context)) this.#read(field);
    const enqueue = (action: unknown): void => args.enqueue(this.#part(action));
    const assign = (assignment: object): void => args.enqueue(this.#assign(assignment));
    return {
      ...this.#args(args),
      enqueue: Object.assign(enqueue, args.enqueue, { assign }),
      check: (guard: unknown) => args.check(this.#part(guard)),
    };
  }

  #assign(assignment: Code | object): unknown {
    return assign((given, params) => {
      const args = this.#args(given);
      const run = (it: unknown, field: string): unknown => {
        if (isAmendment(it)) return it.onto(given.context[field], args);
        return typeof it === "function" ? it(args, params) : it;
      };
      const changes =
        typeof assignment === "function" ? { ...Object(run(assignment, "")) } : mapValues(assignment, run);
      const { amends, writes } = this.#access;
      for (const field of Object.keys(given.context).filter((it) => !(it in args.context))) {
        delete given.context[field];
        writes.add(field);
      }
      for (const field of Object.keys(changes))
        (isAmendment(Object(assignment)[field]) ? amends : writes).add(field);
      return changes;
    });
  }

  readonly #read = (field: string): void => {
    if (!this.#access.writes.has(field)) this.#access.reads.add(field);
  };

  #args(args: Args): Args {
    if (this.#last?.source !== args.context)
      this.#last = { source: args.context, context: reporting(args.context, this.#read) };
    return { ...args, context: this.#last.context, event: this.#event(args.event) };
  }

  #event(event: AnyEventObject): AnyEventObject {
    if (event.type === RANG_BACK) {
      return { ...event, context: reporting(event.context, (field) => this.recalled.add(field)) };
    }
    if (!event.type.startsWith("xstate.done.actor.")) return event;
    const ended = this.#open.find(({ invokeId, detached }) => invokeId === event.actorId && !detached);
    const undeclared = ended && this.#undeclared.get(ended.name);
    if (!undeclared) return event;
    const refuse = (field: string): void => {
      if (undeclared === true ? field !== "output" : !undeclared.includes(field)) return;
      this.#access.undeclared = new UndeclaredError(field);
      throw this.#access.undeclared;
    };
    return undeclared === true
      ? (reporting(event, refuse) as AnyEventObject)
      : { ...event, output: reporting(event.output, refuse) };
  }
}
