import type { Flow } from "../core/flow.ts";
import { dottedName } from "../core/state-nodes.ts";
import { allTransitions, authoredStates } from "./authored.ts";

export interface Covered {
  total: number;
  missed: string[];
}

/** Of what the author wrote. The insides of forms and the agenda are not counted. */
export interface Coverage {
  states: Covered;
  transitions: Covered;
}

export function covered(all: readonly string[], seen: ReadonlySet<string>): Covered {
  return { total: all.length, missed: all.filter((it) => !seen.has(it)) };
}

export function coverageIn(flow: Flow, seen: Record<keyof Coverage, ReadonlySet<string>>): Coverage {
  const authored = allTransitions(flow).filter((it) => it.authored);
  const missed = authored.filter(({ id }) => !seen.transitions.has(id)).map(({ name }) => name);
  return {
    states: covered(authoredStates(flow).map(dottedName), seen.states),
    transitions: { total: authored.length, missed },
  };
}

/** Such as "5 of 5 states, 4 of 6 transitions". */
export function coverageLine(parts: Coverage & { actions?: Covered }): string {
  const shares = Object.entries(parts).map(
    ([kind, { total, missed }]) =>
      `${total - missed.length} of ${total} ${total === 1 ? kind.slice(0, -1) : kind}`,
  );
  return shares.join(", ");
}
