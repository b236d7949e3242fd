import { type Coverage, coverageIn, coverageLine } from "../../check/coverage.ts";
import type { Flow } from "../../core/flow.ts";
import { dottedName } from "../../core/state-nodes.ts";
import type { StepResult } from "../../core/step.ts";

type Seen = Record<"states" | "transitions", Set<string>>;

const seenByFlow = new WeakMap<Flow, Seen>();

function seenIn(flow: Flow): Seen {
  const seen = seenByFlow.get(flow) ?? { states: new Set(), transitions: new Set() };
  seenByFlow.set(flow, seen);
  return seen;
}

export function noteCoverage(flow: Flow, { moves = [] }: StepResult): void {
  const { states, transitions } = seenIn(flow);
  for (const { entered, taken = [] } of moves) {
    for (const node of entered) states.add(dottedName(node));
    for (const { id } of taken) transitions.add(id);
  }
}

/**
 * What the scenarios and paths of a flow have gone through so far, in this test file.
 *
 * @example afterAll(() => console.log(coverage(flow).report));
 */
export function coverage(flow: Flow): Coverage & { report: string } {
  const found = coverageIn(flow, seenIn(flow));
  const report = [
    `${flow.name}: ${coverageLine(found)}`,
    ...found.states.missed.map((state) => `  not entered: ${state}`),
    ...found.transitions.missed.map((transition) => `  not taken:   ${transition}`),
  ];
  return { ...found, report: report.join("\n") };
}
