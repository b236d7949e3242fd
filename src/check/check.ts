import type { Flow } from "../core/flow.ts";
import { describeInvariant } from "../core/invariant.ts";
import { allNodes, dottedName, metaOf } from "../core/state-nodes.ts";
import { ownActions } from "./authored.ts";
import { type Covered, coverageIn, covered } from "./coverage.ts";
import { dialogueOf } from "./dialogue.ts";
import type { Finding } from "./finding.ts";
import { type Found, lint, reachedBy } from "./lints.ts";
import { type Bounds, MAX_CONFIGURATIONS, type Progress, type Search, search } from "./search.ts";
import { testOf } from "./test-source.ts";
import { pathTo } from "./visit.ts";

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

async function checkAlone(flow: Flow, { pause, ...bounds }: CheckOptions): Promise<Report> {
  const searching = search(flow, bounds);
  for (;;) {
    const { done, value } = searching.next();
    if (done) return reportOf(flow, value, bounds);
    const pausing = pause?.(value);
    if (pausing) await pausing;
  }
}

/** Follows every call that a hostile model could make of a flow, with no model, network or database. */
export async function checkFlow(flow: Flow, options: CheckOptions = {}): Promise<Report> {
  const report = await checkAlone(flow, options);
  for (const child of flow.children) {
    const { findings, invariants } = await checkAlone(child, options);
    // A saved test imports the parent.
    for (const { test: _, ...it } of findings)
      report.findings.push({ ...it, message: `In the child flow ${child.name}: ${it.message}` });
    report.invariants.push(...invariants.map((it) => `${child.name}: ${it}`));
  }
  return { ...report, sound: report.findings.length === 0 };
}

/** For a flow that `defineFlow` has refused. */
export function reportOfProblems(name: string, problems: readonly string[]): Report {
  const findings = problems.map((message): Finding => ({ kind: "bad_definition", message }));
  return { flow: name, sound: false, findings, invariants: [], search: null };
}
