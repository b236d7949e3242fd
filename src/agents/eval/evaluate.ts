import type { Cost } from "../../api/cost.ts";
import { costOf } from "../../store/usage-totals.ts";
import type { Goal } from "./goals.ts";
import { playOnce, type Stage, type Try } from "./one-try.ts";

export type Costs = { agent: Cost; caller: Cost };

export interface GoalReport {
  name: string;
  passed: number;
  failed: number;
  errors: number;
  /** Of the tries that could be judged. Null if none could. */
  passRate: number | null;
  cost: Costs;
  tries: (Omit<Try, "usage"> & { cost: Costs })[];
}

export interface Report {
  flow: string;
  threshold: number;
  /** `undecided`: no goal is below the threshold, but one had no try that could be judged. */
  result: "passed" | "failed" | "undecided";
  goals: GoalReport[];
  cost: Costs;
}

export interface Plan {
  tries: number;
  threshold: number;
  onTry?(goal: Goal, count: number, played: Try): void;
}

function costsOf(tries: readonly Try[]): Costs {
  const of = (side: keyof Costs): Cost => costOf(tries.flatMap(({ usage }) => usage[side]));
  return { agent: of("agent"), caller: of("caller") };
}

function reportOf({ name }: Goal, tries: readonly Try[]): GoalReport {
  const count = (result: Try["result"]): number => tries.filter((it) => it.result === result).length;
  const [passed, failed] = [count("passed"), count("failed")];
  return {
    name,
    passed,
    failed,
    errors: count("error"),
    passRate: passed + failed > 0 ? passed / (passed + failed) : null,
    cost: costsOf(tries),
    tries: tries.map((it) => {
      const { usage: _, ...rest } = it;
      return { ...rest, cost: costsOf([it]) };
    }),
  };
}

export async function evaluate(stage: Stage, goals: readonly Goal[], plan: Plan): Promise<Report> {
  const { threshold } = plan;
  const all: Try[] = [];
  const reports: GoalReport[] = [];
  for (const goal of goals) {
    for (let count = 1; count <= plan.tries; count++) {
      const played = await playOnce(goal, stage);
      all.push(played);
      plan.onTry?.(goal, count, played);
    }
    reports.push(reportOf(goal, all.slice(-plan.tries)));
  }
  const rates = reports.map(({ passRate }) => passRate);
  const below = rates.some((rate) => rate !== null && rate < threshold);
  const result = below ? "failed" : rates.includes(null) ? "undecided" : "passed";
  return { flow: stage.flow.name, threshold, result, goals: reports, cost: costsOf(all) };
}
