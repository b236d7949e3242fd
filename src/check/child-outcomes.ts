import { childInput } from "../core/child-input.ts";
import { digestOf } from "../core/digest.ts";
import type { Flow } from "../core/flow.ts";
import type { Json } from "../core/json.ts";
import { InputError, openingWith } from "../core/no-call.ts";
import { beginCall, play, START } from "./moves.ts";
import { MAX_CONFIGURATIONS, searchNow } from "./search.ts";
import { pacesTo } from "./unpaced.ts";
import { type Pace, pathTo } from "./visit.ts";
import type { Origin } from "./world.ts";

export interface ChildEnding {
  /** That of its final state, with a number from the state's second ending on. */
  name: string;
  done: boolean;
  output: Json;
  /** That of the hastiest run to its final state. */
  pace: Pace;
}

const known = new WeakMap<Flow, Map<string, ChildEnding[]>>();

/** Nothing if the child would refuse the input. */
export function childOrigin(flow: Flow, given: Json): Origin | undefined {
  try {
    const input = childInput(flow, given, START);
    return { opening: openingWith(input), input };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function searched(flow: Flow, given: Json, maxConfigurations: number): ChildEnding[] {
  const origin = childOrigin(flow, given);
  if (!origin) return [];
  const { visits, configurations } = searchNow(flow, { maxConfigurations }, [origin]);
  const paces = pacesTo(configurations);
  const endings = new Map<string, ChildEnding>();
  const counts = new Map<string, number>();
  for (const visit of visits) {
    if (!visit.place || visit.stage !== "over") continue;
    const { result } = pathTo(visit).moves.reduce(
      (snapshot, move) => play(flow, snapshot, move).snapshot,
      beginCall(flow, origin.opening).snapshot,
    );
    const { state } = visit.place;
    const pace = paces.get(state) ?? "waits";
    const done = result?.status === "done";
    const key = done ? digestOf(result) : state;
    const same = endings.get(key);
    if (same) {
      if (same.pace === "waits" || pace === "asks") same.pace = pace;
      continue;
    }
    const count = (counts.get(state) ?? 0) + 1;
    counts.set(state, count);
    const name = count === 1 ? state : `${state} ${count}`;
    endings.set(key, { name, done, output: done ? result.output : null, pace });
  }
  return [...endings.values()];
}

/**
 * Each way in which a child can end for this input, the shortest run's first. What is wrong on the way, and a
 * search that is cut short, are reported by `checkFlow`, which searches the child with this input among others.
 */
export function childEndings(flow: Flow, input: Json, most = MAX_CONFIGURATIONS): readonly ChildEnding[] {
  const byInput = known.get(flow) ?? new Map<string, ChildEnding[]>();
  known.set(flow, byInput);
  const key = digestOf([input, most]);
  const found = byInput.get(key) ?? searched(flow, input, most);
  byInput.set(key, found);
  return found;
}

export function childOutcomes(flow: Flow, input: Json, most?: number): Map<string, Json> {
  const done = childEndings(flow, input, most).filter((it) => it.done);
  return new Map(done.map(({ name, output }) => [name, structuredClone(output)]));
}
