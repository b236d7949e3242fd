import { aside, openingLines, stepLines, wordsAfter } from "../../check/dialogue.ts";
import { beginCall, type Move, play, type Step } from "../../check/moves.ts";
import { problemThrown } from "../../check/step-problems.ts";
import type { Flow } from "../../core/flow.ts";
import type { EarlierRun, Opening } from "../../core/input.ts";
import type { Json } from "../../core/json.ts";
import { newlyVerified } from "../../core/ring-back.ts";
import { type Snapshot, stateName } from "../../core/snapshot.ts";
import type { StepResult } from "../../core/step.ts";
import { noteCoverage } from "./coverage.ts";

export class ScenarioError extends Error {
  override name = "ScenarioError";
}

export type LastCall = Pick<EarlierRun, "state"> & Partial<Pick<EarlierRun, "context" | "live" | "runId">>;

/** One run on the production `step`, with a record of what it has said and done. */
export class PureCall {
  readonly flow: Flow;
  readonly lines: string[];
  readonly said: string[] = [];
  readonly path: string[] = [];
  readonly started: { name: string; input: Json }[] = [];
  snapshot: Snapshot;
  now: number;
  readonly #lastCall: Omit<EarlierRun, "identity"> | undefined;

  constructor(flow: Flow, opening: Opening, now: number, lastCall?: LastCall) {
    const result = beginCall(flow, opening, now);
    this.flow = flow;
    this.now = now;
    this.snapshot = result.snapshot;
    this.lines = openingLines(flow, opening, result);
    this.#lastCall = lastCall && {
      ...lastCall,
      runId: lastCall.runId ?? "earlier",
      context: { ...result.snapshot.context, ...lastCall.context },
    };
    this.#note(undefined, result);
  }

  /** What the move would do. Nothing changes until it is kept. */
  try(move: Move): Step {
    const { flow, snapshot: before, now } = this;
    const result = play(flow, before, move, now);
    const identity = this.#lastCall && newlyVerified(flow, before, result.snapshot);
    if (!identity || !this.#lastCall) return { before, move, result };
    const rungBack = { ...move, lastCall: { ...this.#lastCall, identity } };
    return { before, move: rungBack, result: play(flow, before, rungBack, now) };
  }

  /** Throws if the flow did, unless its state is meant to park the run. */
  keep(step: Step): void {
    const { before, result } = step;
    this.lines.push(...stepLines(this.flow, step));
    const problem = result.thrown !== undefined && problemThrown(this.flow, step);
    if (problem) throw this.error(problem.message, result.thrown);
    if (!result.verdict.accepted)
      this.lines.push(aside(result.thrown ? "the run is parked" : `refused: ${result.verdict.reason}`));
    this.snapshot = result.snapshot;
    this.#note(before, result);
  }

  /** Also throws if the move was refused. */
  insist(step: Step): void {
    this.keep(step);
    const { verdict, thrown } = step.result;
    if (verdict.accepted || thrown !== undefined) return;
    const what = "action" in step.move ? step.move.action : "That";
    throw this.error(`${what} was refused in ${stateName(this.flow, step.before)}. ${verdict.hint}`);
  }

  error(message: string, cause?: unknown): ScenarioError {
    const dialogue = this.lines.map((line) => `  ${line}`).join("\n");
    return new ScenarioError(`${message}\n\n${dialogue}`, cause === undefined ? {} : { cause });
  }

  #note(before: Snapshot | undefined, result: StepResult): void {
    if (!result.verdict.accepted) return;
    this.said.push(...wordsAfter(this.flow, before, result));
    this.path.push(...result.entered);
    // The later steps of a saga are listed under the number that it began with.
    for (const [key, { name, input }] of Object.entries(result.snapshot.effects))
      if (Number.parseInt(key, 10) > (before?.opened ?? 0)) this.started.push({ name, input });
    noteCoverage(this.flow, result);
  }
}
