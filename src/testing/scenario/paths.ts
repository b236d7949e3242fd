import { allTransitions } from "../../check/authored.ts";
import { START } from "../../check/moves.ts";
import { type Bounds, searchNow } from "../../check/search.ts";
import { scenarioSource } from "../../check/test-source.ts";
import { pathTo, type Visit, visitsTo } from "../../check/visit.ts";
import type { Flow } from "../../core/flow.ts";
import { PureCall } from "./pure-call.ts";
import { Scenario } from "./scenario.ts";

export interface GeneratedPath {
  /** The transition that it ends with. */
  name: string;
  /** The same call as a scenario, to copy and build on. */
  source: string;
  run(): Scenario;
}

/** By each transition's id: the shortest call that takes it. */
function shortest(flow: Flow, bounds: Bounds): Map<string, Visit> {
  const found = new Map<string, Visit>();
  for (const visit of searchNow(flow, bounds).visits) {
    if (!visit.place) continue;
    // A flow with no transitions at all still has its opening.
    for (const id of ["", ...visit.trace.taken]) if (!found.has(id)) found.set(id, visit);
  }
  return found;
}

function generated(flow: Flow, name: string, visit: Visit): GeneratedPath {
  const path = pathTo(visit);
  return {
    name,
    source: scenarioSource(path),
    run() {
      const call = new PureCall(flow, path.opening, START);
      for (const move of path.moves) call.insist(call.try(move));
      return new Scenario(call);
    },
  };
}

/**
 * Short calls that between them take every transition that a call can.
 *
 * @example test.each(paths(flow))("$name", ({ run }) => expect(run().dialogue).toMatchSnapshot());
 */
export function paths(flow: Flow, bounds: Bounds = {}): GeneratedPath[] {
  const transitions = allTransitions(flow);
  let found = shortest(flow, { ...bounds, detours: bounds.detours ?? 0 });
  if (bounds.detours === undefined && transitions.some(({ id, authored }) => authored && !found.has(id)))
    found = shortest(flow, bounds);

  const calls = [...transitions, { id: "", name: "the opening" }].flatMap(({ id, name }) => {
    const visit = found.get(id);
    return visit ? { id, name, visit, way: visitsTo(visit) } : [];
  });
  const covered = new Set<string>();
  const needed = calls
    .toSorted((a, b) => b.way.length - a.way.length)
    .filter(({ id, way }) => {
      if (covered.has(id)) return false;
      for (const taken of ["", ...way.flatMap(({ trace }) => trace.taken)]) covered.add(taken);
      return true;
    });
  return calls.filter((it) => needed.includes(it)).map(({ name, visit }) => generated(flow, name, visit));
}
