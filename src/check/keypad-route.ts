import type { Flow } from "../core/flow.ts";
import { SKIP } from "../core/forms/actions.ts";
import { entryOf, menuOf, stopsIn } from "../core/key-walk.ts";
import { PERSON } from "../core/repair.ts";
import { activeNodes, type Snapshot } from "../core/snapshot.ts";
import { isLeaf } from "../core/state-nodes.ts";
import { viewOf } from "../core/view.ts";

const ASK_FOR_PERSON = "call.ask_for_person";

/**
 * Whether keys can answer the open question, or reach a person. Undefined where nothing is asked of the caller.
 * A parent's actions, such as a goodbye, are no answer to a state that has actions of its own.
 */
export function hasKeypadRoute(
  flow: Flow,
  snapshot: Snapshot,
  accepted: readonly string[],
): boolean | undefined {
  const view = viewOf(flow, snapshot);
  const offered = view.actions.map(({ name }) => name).filter((it) => accepted.includes(it));
  if (offered.length === 0 || view.working || view.awaitsSpoken || view.awaitsOperator) return undefined;

  const nodes = activeNodes(flow, snapshot);
  const rings = nodes.some(({ transitions }) => transitions.has(ASK_FOR_PERSON))
    ? accepted.includes(ASK_FOR_PERSON)
    : flow.targets.has(PERSON);
  if (rings && view.repairs.some(({ name, key }) => name === ASK_FOR_PERSON && key)) return true;

  const asking = view.guidance?.asking?.action;
  const own = asking
    ? [asking, SKIP]
    : offered.filter(
        (name) =>
          view.guidance?.keys?.[name] || nodes.some((node) => isLeaf(node) && node.transitions.has(name)),
      );
  const keyed = menuOf(view)
    .filter(({ key, form, params }) => key !== undefined && (form || stopsIn(params)))
    .map(({ name }) => name);
  return (own.length > 0 ? own : offered).some(
    (name) => accepted.includes(name) && (keyed.includes(name) || name === entryOf(view)?.action.name),
  );
}
