import type { AnyEventObject, AnyStateNode } from "xstate";
import type { Advance } from "./advance.ts";
import type { Flow } from "./flow.ts";
import { allNodes, transitionId, transitionsFrom } from "./state-nodes.ts";

/** An event that the machine took in a step: the one that it was sent, or one that it raised. */
export interface TakenEvent {
  /** As invariants name it. */
  name: string;
  /** The states whose transitions took it. */
  takers: AnyStateNode[];
  /** How many states the step had entered by then. */
  after: number;
}

const ownersByFlow = new WeakMap<Flow, Map<string, AnyStateNode>>();

/** By the id of each transition that has an event. */
function ownersIn(flow: Flow): Map<string, AnyStateNode> {
  const owners =
    ownersByFlow.get(flow) ??
    new Map(
      allNodes(flow.machine.root).flatMap((node) =>
        transitionsFrom(node).flatMap(({ eventType }, at) =>
          eventType ? [[transitionId(node, at), node] as const] : [],
        ),
      ),
    );
  ownersByFlow.set(flow, owners);
  return owners;
}

/** Two states can give their invokes one id, so only the active ones are asked. */
function nameOf({ type, actorId }: AnyEventObject, active: readonly AnyStateNode[]): string {
  const [, ending] = /^xstate\.(done|error)\.actor\./.exec(type) ?? [];
  if (!ending) return type;
  const invoke = active.flatMap((node) => node.invoke).find(({ id }) => id === actorId);
  return `${invoke?.src}.${ending === "done" ? "done" : "failed"}`;
}

/** `active` has the states that the step began in. */
export function eventsIn(flow: Flow, active: readonly AnyStateNode[], moved: Advance): TakenEvent[] {
  const owners = ownersIn(flow);
  const events: TakenEvent[] = [];
  let last: AnyEventObject | undefined;
  for (const { id, event, after } of moved.taken ?? []) {
    const owner = owners.get(id);
    if (!owner) continue;
    const open = events.at(-1);
    // Parallel regions each take the one event.
    if (open && event === last && !open.takers.includes(owner)) open.takers.push(owner);
    else events.push({ name: nameOf(event, active), takers: [owner], after });
    last = event;
  }
  return events;
}
