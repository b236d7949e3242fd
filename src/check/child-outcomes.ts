import { childInput } from "../core/child.ts";
import { digestOf } from "../core/digest.ts";
import type { Flow } from "../core/flow.ts";
import type { Json } from "../core/json.ts";
import { InputError, openingWith } from "../core/no-call.ts";
import { beginCall, play, START } from "./moves.ts";
import { searchNow } from "./search.ts";
import { pathTo } from "./visit.ts";

const known = new WeakMap<Flow, Map<string, Map<string, Json>>>();

function searched(flow: Flow, given: Json): Map<string, Json> {
  const opening = openingWith(childInput(flow, given, START));
  const outputs = new Map<string, Json>();
  const seen = new Set<string>();
  const counts = new Map<string, number>();
  for (const visit of searchNow(flow, {}, [{ opening }]).visits) {
    if (!visit.place || visit.stage !== "over") continue;
    const { result } = pathTo(visit).moves.reduce(
      (snapshot, move) => play(flow, snapshot, move).snapshot,
      beginCall(flow, opening).snapshot,
    );
    if (result?.status !== "done" || seen.has(digestOf(result))) continue;
    seen.add(digestOf(result));
    const { state } = visit.place;
    const count = (counts.get(state) ?? 0) + 1;
    counts.set(state, count);
    outputs.set(count === 1 ? state : `${state} ${count}`, result.output);
  }
  return outputs;
}

/** Each output that a child can give for this input, under the name of its final state, the shortest run's first. */
export function childOutcomes(flow: Flow, input: Json): Map<string, Json> {
  const byInput = known.get(flow) ?? new Map<string, Map<string, Json>>();
  known.set(flow, byInput);
  try {
    const found = byInput.get(digestOf(input)) ?? searched(flow, input);
    byInput.set(digestOf(input), found);
    return structuredClone(found);
  } catch (error) {
    if (error instanceof InputError) return new Map();
    throw error;
  }
}
