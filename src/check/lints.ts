import type { Flow } from "../core/flow.ts";
import { untranslated } from "../core/flow-texts.ts";
import { impurityIn } from "../core/impurity.ts";
import { dottedName } from "../core/state-nodes.ts";
import { authoredStates, ownActions } from "./authored.ts";
import { deadEnds } from "./dead-ends.ts";
import type { Finding, Problem } from "./finding.ts";
import type { Configuration, Search } from "./search.ts";
import { unpacedLoops } from "./unpaced.ts";
import type { Visit } from "./visit.ts";

/** A finding, with the shortest call that shows it if there is one. */
export type Found = Pick<Finding, "kind" | "message"> & { visit?: Visit };

export interface Reached {
  states: Set<string>;
  transitions: Set<string>;
  actions: Set<string>;
}

export function reachedBy({ visits }: Search): Reached {
  const traces = [...new Set(visits.map(({ trace }) => trace))];
  return {
    states: new Set(traces.flatMap(({ entered }) => entered)),
    transitions: new Set(traces.flatMap(({ taken }) => taken)),
    actions: new Set(traces.flatMap(({ action }) => action ?? [])),
  };
}

function ofSteps({ visits }: Search): Found[] {
  const first = new Map<Problem["key"], Found>();
  for (const visit of visits) {
    const { problem } = visit;
    if (problem && !first.has(problem.key))
      first.set(problem.key, { kind: problem.kind, message: problem.message, visit });
  }
  return [...first.values()];
}

function ofDefinition(flow: Flow): Found[] {
  const impure = impurityIn(flow);
  const texts = [...flow.languages.values()].flatMap((language) =>
    [...new Set(untranslated(flow, language).map(({ text }) => text))].map(
      (text): Found => ({
        kind: "missing_translation",
        message: `translations.${language.locale} has no "${text}".`,
      }),
    ),
  );
  if (!impure) return texts;
  const message = `The machine reads ${impure}, so the same call may go another way. Get the value from an effect.`;
  return [{ kind: "flow_error", message }, ...texts];
}

function neverReached(flow: Flow, { states, actions }: Reached): Found[] {
  const mend =
    "If it takes a particular value or result, add that to the value's examples or the effect's outcomes.";
  const unreached = authoredStates(flow).filter((node) => !states.has(dottedName(node)));
  const outermost = unreached.filter((node) => !unreached.some((it) => it === node.parent));
  return [
    ...outermost.map(
      (node): Found => ({
        kind: "unreachable_state",
        message: `No ${flow.calls ? "call" : "run"} reaches ${dottedName(node)}. ${mend} If none should, set meta.unused.`,
      }),
    ),
    ...ownActions(flow)
      .filter((name) => !actions.has(name))
      .map(
        (name): Found => ({ kind: "action_never_accepted", message: `${name} is never accepted. ${mend}` }),
      ),
  ];
}

function trapWords({ calls, actions }: Flow, { visit, onward }: Configuration): string {
  const state = visit.place?.state;
  if (calls)
    return `From ${state} the flow can never end the call. Add a way out, or take "call.ended" there if hanging up is meant to be the only one.`;
  const unsent = actions.size > 0 ? " An action is a way out only where a planner is there to pick it." : "";
  return onward.length === 0
    ? `In ${state} nothing more can happen. Add a way out, or make it a final state.${unsent}`
    : `From ${state} the run can never end. Add a way out, or set endless: true if it is meant to go round for ever.${unsent}`;
}

function firstOfEach(found: Found[]): Found[] {
  return [...Map.groupBy(found, ({ message }) => message).values()].flatMap((it) => it.slice(0, 1));
}

function trapped(flow: Flow, { configurations }: Search): Found[] {
  const endless = flow.calls
    ? !Object.values(flow.machine.root.states).some(({ type }) => type === "final")
    : flow.definition.endless === true;
  const found = deadEnds(configurations, endless).map(
    (trap): Found => ({ kind: "dead_end", message: trapWords(flow, trap), visit: trap.visit }),
  );
  return firstOfEach(found);
}

function spinning({ definition }: Flow, { configurations }: Search): Found[] {
  if (!definition.endless) return [];
  const found = unpacedLoops(configurations).map(({ visit }): Found => {
    const message = `From ${visit.place?.state} the run can go round for ever and ask a model each time, without a wait. Put a timer or an approval on every way round, that of a failure too.`;
    return { kind: "unpaced_loop", message, visit };
  });
  return firstOfEach(found);
}

function withNoKeys({ keyless }: Search): Found[] {
  return [...keyless].map(([place, visit]): Found => {
    const mend = `Give one of its actions a key or a value that can be keyed, or add a "person" target.`;
    const message = `In ${place.state} no key leads onward or to a person. ${mend}`;
    return { kind: "no_keypad_route", message, visit };
  });
}

function cutShort({ configurations }: Search): Found {
  const fields = new Map<string, Set<number | undefined>>();
  for (const { visit } of configurations) {
    for (const field of visit.place?.live ?? [])
      fields.set(field, (fields.get(field) ?? new Set()).add(visit.fingerprint.fields[field]));
  }
  const [widest] = [...fields].sort(([, a], [, b]) => b.size - a.size);
  const cause = widest ? ` The context field ${widest[0]} took the most values: ${widest[1].size}.` : "";
  const mend = "Bound whatever grows, or raise --max-configurations.";
  return { kind: "cut_short", message: `The search was cut short, so it proves nothing.${cause} ${mend}` };
}

export function lint(flow: Flow, search: Search): Found[] {
  const stepped = ofSteps(search);
  const sure = [...stepped, ...ofDefinition(flow)];
  if (search.cutShort) return [...sure, cutShort(search)];
  // No call goes on past a step that threw, so what lies behind one would be reported wrongly.
  const blocked = search.visits.some(
    ({ place, problem }) => !place && problem && problem.kind !== "no_failure_path",
  );
  return [
    ...sure,
    ...(blocked ? [] : neverReached(flow, reachedBy(search))),
    ...trapped(flow, search),
    ...spinning(flow, search),
    ...withNoKeys(search),
  ];
}
