import type { Flow } from "../core/flow.ts";
import { describeInvariant } from "../core/invariant.ts";
import { allNodes, dottedName, metaOf } from "../core/state-nodes.ts";
import { ownActions } from "./authored.ts";
import { childOrigin } from "./child-outcomes.ts";
import { type Covered, coverageIn, covered } from "./coverage.ts";
import { dialogueOf } from "./dialogue.ts";
import type { Finding, FindingKind } from "./finding.ts";
import { type Found, lint, reachedBy } from "./lints.ts";
import { type Bounds, MAX_CONFIGURATIONS, type Progress, type Search, search } from "./search.ts";
import type { Handoff } from "./stepper.ts";
import { testOf } from "./test-source.ts";
import { pathTo } from "./visit.ts";
import { originsOf } from "./world.ts";

const NEED_WHOLE_SEARCH: FindingKind[] = ["unreachable_state", "action_never_accepted", "dead_end"];

export interface CheckOptions extends Bounds {
  /** Awaited every few steps. It may show progress, let other work run, or throw to stop the check. */
  pause?: (progress: Progress) => Promise<void> | void;
}

export interface Report {
  flow: string;
  /** Set for a flow with no call. */
  calls?: false;
  /** The search ran to its end and found nothing. That holds within `bounds`, and for the values that were tried. */
  sound: boolean;
  findings: Finding[];
  invariants: string[];
  /** Null if the definition was too faulty to search. */
  search: {
    complete: boolean;
    configurations: number;
    steps: number;
    refused: number;
    states: Covered;
    transitions: Covered;
    actions: Covered;
    /** The states with `meta.unused`, which are in none of these counts. */
    unused: string[];
    /** `detours` is null if no bound on them kept any call out. */
    bounds: { maxConfigurations: number; detours: number | null };
  } | null;
}

function findingOf(flow: Flow, { visit, ...finding }: Found): Finding {
  if (!visit || (!visit.place && "opening" in visit.from)) return finding;
  const path = pathTo(visit);
  // A scenario fails by itself where its last step is refused, or parks the run.
  const fails = !visit.place && finding.kind !== "undeclared_outcomes";
  return {
    ...finding,
    dialogue: dialogueOf(flow, path),
    ...(fails && {
      test: testOf(visit.problem?.title ?? `no ${finding.kind.replaceAll("_", " ")} in this call`, path),
    }),
  };
}

function reportOf(flow: Flow, found: Search, { maxConfigurations = MAX_CONFIGURATIONS }: Bounds): Report {
  const findings = lint(flow, found).map((it) => findingOf(flow, it));
  const reached = reachedBy(found);
  return {
    flow: flow.name,
    ...(!flow.calls && { calls: false }),
    sound: findings.length === 0,
    findings,
    invariants: flow.invariants.map(describeInvariant),
    search: {
      complete: !found.cutShort,
      configurations: found.configurations.length,
      steps: found.steps,
      refused: found.refused,
      ...coverageIn(flow, reached),
      actions: covered(ownActions(flow), reached.actions),
      unused: allNodes(flow.machine.root)
        .filter((it) => metaOf(it).unused)
        .map(dottedName),
      bounds: { maxConfigurations, detours: found.detours },
    },
  };
}

/** `handoffs` has the inputs that parents have given so far, and gains those that this flow gives. */
async function checkAlone(
  flow: Flow,
  { pause, ...bounds }: CheckOptions,
  handoffs: Handoff[],
): Promise<Report> {
  const given = handoffs.flatMap(({ child, input }) => (child === flow && childOrigin(flow, input)) || []);
  const searching = search(flow, bounds, [...given, ...originsOf(flow)]);
  for (;;) {
    const { done, value } = searching.next();
    if (done) {
      for (const it of value.handoffs) handoffs.push(it);
      return reportOf(flow, value, bounds);
    }
    const pausing = pause?.(value);
    if (pausing) await pausing;
  }
}

/** Follows every call that a hostile model could make of a flow, with no model, network or database. */
export async function checkFlow(flow: Flow, options: CheckOptions = {}): Promise<Report> {
  const handoffs: Handoff[] = [];
  const report = await checkAlone(flow, options, handoffs);
  // A flow has more descendants than any of its children, so each comes after all of its parents.
  for (const child of flow.children.toSorted((a, b) => b.children.length - a.children.length)) {
    const { findings, invariants, search } = await checkAlone(child, options, handoffs);
    // A saved test imports the parent.
    for (const { test: _, ...it } of findings)
      report.findings.push({ ...it, message: `In the child flow ${child.name}: ${it.message}` });
    report.invariants.push(...invariants.map((it) => `${child.name}: ${it}`));
    if (report.search && !search?.complete) report.search.complete = false;
  }
  // A child that was cut short may have outputs that its parent was never tried with.
  const findings = report.findings.filter(
    ({ kind }) => report.search?.complete || !NEED_WHOLE_SEARCH.includes(kind),
  );
  return { ...report, findings, sound: findings.length === 0 };
}

/** For a flow that `defineFlow` has refused. */
export function reportOfProblems(name: string, problems: readonly string[]): Report {
  const findings = problems.map((message): Finding => ({ kind: "bad_definition", message }));
  return { flow: name, sound: false, findings, invariants: [], search: null };
}
