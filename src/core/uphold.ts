import type { Advance } from "./advance.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { type Condition, describeInvariant, type Invariant, type Past } from "./invariant.ts";
import { copyOf, isRecord, type JsonObject } from "./json.ts";
import { activeNodes, type Snapshot } from "./snapshot.ts";
import { dottedName } from "./state-nodes.ts";
import { eventsIn, type TakenEvent } from "./step-events.ts";

export class InvariantError extends FlowError {
  override name = "InvariantError";
  readonly invariant: Invariant;
  readonly how: string;

  constructor(invariant: Invariant, how: string) {
    super(`This would break the invariant "${describeInvariant(invariant)}": ${how}.`);
    this.invariant = invariant;
    this.how = how;
  }
}

/** One step, in the names that invariants use. */
interface Facts {
  was: string[];
  entered: string[];
  is: string[];
  takes: TakenEvent[];
  events: string[];
  started: string[];
}

const NO_EVENT = { type: "" };

/** The two kinds of rule keep their accounts apart, as only one is paid anew for every start. */
function debt(rule: { effect: string } | { each: string }, need: string): string {
  return `${"each" in rule ? `each ${rule.each}` : rule.effect} needs ${need}`;
}

/** One of the two is the other, or is inside it. */
function related(a: string, b: string): boolean {
  return !a || `${a}.`.startsWith(`${b}.`) || b.startsWith(`${a}.`);
}

function factsOf(flow: Flow, before: Snapshot, moved: Advance, after: Snapshot): Facts {
  const active = activeNodes(flow, before);
  const takes = eventsIn(flow, active, moved);
  return {
    was: active.map(dottedName),
    entered: moved.entered.map(dottedName),
    is: activeNodes(flow, after).map(dottedName),
    takes,
    events: takes.map(({ name }) => name),
    // The later steps of a saga are listed under the number that it began with.
    started: Object.entries(after.effects)
      .filter(([key]) => Number.parseInt(key, 10) > before.opened)
      .map(([, { name }]) => name),
  };
}

/** Zero and false are values, but they are also what a flow writes where it has none yet. */
function isSet(value: unknown): boolean {
  return Array.isArray(value) || isRecord(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function holds(condition: Condition, context: JsonObject, { event = NO_EVENT }: Advance): boolean {
  const answer: unknown = condition({ context: copyOf(context), event });
  if (typeof answer === "boolean") return answer;
  throw new FlowError(`An invariant's condition must give true or false: ${condition}`);
}

/** How the step breaks the rule, if it does. */
function breachOf(rule: Invariant, facts: Facts, past: Past, moved: Advance): string | undefined {
  const { was, entered, is, events, started } = facts;
  if ("never" in rule) {
    const earlier = "from" in rule ? rule.from : rule.after;
    const at = entered.lastIndexOf(rule.never);
    const before = [...was, ...entered.slice(0, at), ...("after" in rule ? past.seen : [])];
    return at >= 0 && before.includes(earlier) ? `it leads to ${rule.never}` : undefined;
  }
  if ("leadsTo" in rule) {
    // Another region may take the event by itself, so long as that leaves this one where it is.
    const isTaken = ({ name, takers, after }: TakenEvent): boolean =>
      name === rule.on &&
      [...was, ...entered.slice(0, after)].includes(rule.in) &&
      (!is.includes(rule.in) || takers.some((it) => related(dottedName(it), rule.in)));
    const strays = facts.takes.some(isTaken) && !rule.leadsTo.some((it) => is.includes(it));
    return strays ? `it leads to ${is.at(-1)}` : undefined;
  }
  if ("atMostOnce" in rule) {
    const times = [...events, ...entered, ...started].filter((it) => it === rule.atMostOnce).length;
    return times > (past.seen.includes(rule.atMostOnce) ? 0 : 1) ? "this is the second time" : undefined;
  }
  if ("needs" in rule) {
    const effect = "each" in rule ? rule.each : rule.effect;
    const starts = started.filter((it) => it === effect).length;
    if (starts > 1 && "each" in rule) return `${effect} starts twice`;
    const missing = starts > 0 ? rule.needs.filter((it) => past.owed.includes(debt(rule, it))) : [];
    return missing.length > 0 ? `${effect} starts without ${missing.join(", ")}` : undefined;
  }
  // A state that the step only passes through is judged as it is about to be left.
  const passed = (moved.passed ?? []).filter(({ node }) => dottedName(node) === rule.in);
  const contexts = [...passed, ...(is.includes(rule.in) ? [moved.snapshot] : [])].map((it) => it.context);
  const { requires } = rule;
  if (typeof requires === "function")
    return contexts.every((it) => holds(requires, it, moved)) ? undefined : `it is false in ${rule.in}`;
  const unset = requires.find((field) => contexts.some((it) => !isSet(it[field])));
  return unset && `${unset} is not set in ${rule.in}`;
}

function debtsOf(rules: readonly Invariant[]): string[] {
  return rules.flatMap((rule) => ("needs" in rule ? rule.needs.map((it) => debt(rule, it)) : []));
}

/** What the invariants remember once this step is taken. Throws if it breaks one. */
export function uphold(flow: Flow, before: Snapshot, moved: Advance, after: Snapshot): Past | undefined {
  const { invariants } = flow;
  if (invariants.length === 0) return undefined;
  const facts = factsOf(flow, before, moved, after);
  const { owed = [], seen = [] } = before.past ?? {};
  const met = [...facts.events, ...facts.entered];
  // A run that begins, or begins again, has earned nothing.
  const due = moved.entered[0] === flow.machine.root && !moved.event ? debtsOf(invariants) : owed;
  const past = { owed: due.filter((it) => !met.some((need) => it.endsWith(` needs ${need}`))), seen };

  for (const rule of invariants) {
    const how = breachOf(rule, facts, past, moved);
    if (how && (!rule.when || holds(rule.when, after.context, moved))) throw new InvariantError(rule, how);
  }

  const spent = invariants.filter((rule) => "each" in rule && facts.started.includes(rule.each));
  const happened = invariants.flatMap((rule) => {
    if ("after" in rule) return [...facts.was, ...facts.entered].filter((it) => it === rule.after);
    return "atMostOnce" in rule ? [...met, ...facts.started].filter((it) => it === rule.atMostOnce) : [];
  });
  return {
    owed: [...new Set([...past.owed, ...debtsOf(spent)])].sort(),
    seen: [...new Set([...seen, ...happened])].sort(),
  };
}
