import { childOf } from "../core/child.ts";
import { digestOf } from "../core/digest.ts";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { Json } from "../core/json.ts";
import { newlyVerified } from "../core/ring-back.ts";
import { isPlanner, isSentByCommand } from "../core/senders.ts";
import { activeNodes, type Snapshot, stateName } from "../core/snapshot.ts";
import { dottedName, isLeaf } from "../core/state-nodes.ts";
import type { StepResult } from "../core/step.ts";
import { InvariantError } from "../core/uphold.ts";
import { hasIds } from "./authored.ts";
import type { Problem } from "./finding.ts";
import { Fingerprints } from "./fingerprint.ts";
import { Liveness } from "./liveness.ts";
import { beginCall, type Move, play, type Step, startsOver } from "./moves.ts";
import { paceOf, paceOfStarts } from "./pace.ts";
import { Shortcuts } from "./shortcuts.ts";
import { badHandoff, problemThrown, type Recall, reviewStep, untimed } from "./step-problems.ts";
import { pathTo, type Trace, type Visit } from "./visit.ts";
import { Watch } from "./watch.ts";
import type { Origin } from "./world.ts";

const NO_TRACE: Trace = { taken: [], entered: [], action: undefined };

/** An input that a state has given to a child flow. */
export interface Handoff {
  child: Flow;
  input: Json;
}

/** Makes one visit from another with the production `step`, and learns from each which fields matter. */
export class Stepper {
  readonly flow: Flow;
  /** Runs with one fingerprint can share moves. */
  readonly shares: boolean;
  readonly counts = { steps: 0, refused: 0 };
  /** For each search of a child that this one makes. */
  readonly maxConfigurations: number;
  readonly handoffs = new Map<string, Handoff>();
  readonly #watch: Watch;
  readonly #liveness: Liveness;
  readonly #fingerprints: Fingerprints;
  readonly #shortcuts = new Shortcuts();
  readonly #traces = new Map<string, Trace>();

  constructor(flow: Flow, maxConfigurations: number) {
    this.maxConfigurations = maxConfigurations;
    this.#watch = new Watch(flow);
    this.flow = this.#watch.flow;
    this.shares = !hasIds(flow);
    this.#liveness = new Liveness(this.flow);
    this.#fingerprints = new Fingerprints(this.flow);
  }

  /** Whether all that has been merged so far was merged rightly. */
  settle(): boolean {
    return this.#liveness.settle(this.#watch.always);
  }

  /** The fields that may be read in making a visit's view. */
  viewed({ place }: Visit): Set<string> {
    return new Set([...this.#watch.always, ...(place?.said ?? [])]);
  }

  /** The fields that a ring-back has been seen to read of the last call. */
  get recalled(): ReadonlySet<string> {
    return this.#watch.recalled;
  }

  first(origin: Origin): Visit {
    const { opening } = origin;
    try {
      const result = beginCall(this.flow, opening);
      // A call's first step is followed by others in the same state, and those find a missing time limit.
      const unlimited = this.flow.calls ? undefined : untimed(this.flow, result.snapshot);
      const visit = this.#visit(origin, 0, result, {}, unlimited ?? badHandoff(this.flow, result.snapshot));
      if (!this.flow.calls) visit.pace = paceOfStarts(this.flow, result);
      return visit;
    } catch (error) {
      const kind = error instanceof InvariantError ? "broken_invariant" : "flow_error";
      const what = this.flow.calls
        ? `an ${opening.call.direction} call`
        : `with ${JSON.stringify(origin.input)}`;
      const message = `The flow cannot begin ${what}. ${messageOf(error)}`;
      return this.#stopped(origin, { kind, key: message, message });
    }
  }

  /** Nothing if the move is refused. */
  next(visit: Visit, move: Move, detours = visit.detours): Visit | undefined {
    const known = this.#shortcuts.follow(visit, move, detours);
    const next = known ? known.next : this.#step(visit, move, detours);
    this.counts.steps += 1;
    if (!next) this.counts.refused += 1;
    return next;
  }

  snapshotOf(visit: Visit): Snapshot {
    const moves: [Visit, Move][] = [];
    let at = visit;
    for (; !at.snapshot && "visit" in at.from; at = at.from.visit) moves.push([at, at.from.move]);
    let snapshot = at.snapshot ?? beginCall(this.flow, pathTo(at).opening).snapshot;
    for (const [next, move] of moves.reverse()) {
      ({ snapshot } = play(this.flow, snapshot, move));
      next.snapshot = snapshot;
    }
    return snapshot;
  }

  #step(visit: Visit, move: Move, detours: number): Visit | undefined {
    const before = this.snapshotOf(visit);
    const [result, access] = this.#watch.during(before, () => play(this.flow, before, move));
    const from = { visit, move };
    const step = { before, move, result };
    let next: Visit | undefined;
    if (result.thrown !== undefined) next = this.#stopped(from, problemThrown(this.flow, step));
    else if (result.verdict.accepted) {
      const { recall, problem } = reviewStep(this.flow, step, visit.recall);
      next = this.#visit(from, detours, result, recall, problem);
      next.verifies = newlyVerified(this.flow, before, result.snapshot);
      next.onward = this.#isOnward(step);
      if (!this.flow.calls) next.pace = paceOf(this.flow, step, this.maxConfigurations);
      if (next.stage === "other" && next.onward && result.snapshot.parting) next.stage = "over";
    }
    const afresh = startsOver(result);
    if (visit.place) this.#liveness.note(visit.place, next?.place, access, afresh);
    // Of a step that threw, it is not known which texts it had begun to fill.
    if (this.shares && result.thrown === undefined) {
      const written = afresh ? Object.keys({ ...before.context, ...result.snapshot.context }) : access.writes;
      const said = (next?.place?.said ?? []).filter((field) => !access.writes.has(field));
      this.#shortcuts.note(
        visit,
        move,
        next,
        new Set([...this.viewed(visit), ...access.reads, ...access.amends, ...said]),
        written,
      );
    }
    return next;
  }

  #isOnward({ before, move, result }: Step): boolean {
    if (!this.flow.calls && move.kind === "act" && !this.#hasSender(before, move.action)) return false;
    // The default start over takes the opening's transitions again, and has no event.
    const own = result.moves?.some(({ event, taken = [] }) => event && taken.length > 0) ?? false;
    if (move.kind !== "hangUp") return own || ["listen", "finish", "fail"].includes(move.kind);
    return activeNodes(this.flow, before).some((node) => isLeaf(node) && node.transitions.has("call.ended"));
  }

  #hasSender({ effects }: Snapshot, action: string): boolean {
    return (
      isSentByCommand(this.flow.actions.get(action)) ||
      Object.values(effects).some(({ name, detached }) => !detached && isPlanner(this.flow.effects.get(name)))
    );
  }

  #noteHandoffs({ commands }: StepResult): void {
    for (const it of commands) {
      if (it.kind !== "start_effect") continue;
      const child = childOf(this.flow.effects.get(it.name));
      if (child) this.handoffs.set(digestOf([child.name, it.input]), { child, input: it.input });
    }
  }

  #visit(
    from: Visit["from"],
    detours: number,
    result: StepResult,
    recall: Recall,
    problem: Problem | undefined,
  ): Visit {
    const { snapshot } = result;
    const { status, caller, parting } = snapshot;
    this.#noteHandoffs(result);
    const open = caller === "none" || (caller === "present" && !parting && !recall.offLine);
    const left = "move" in from && from.move.kind === "hangUp";
    return {
      from,
      detours,
      trace: this.#traceOf(result, "move" in from && "action" in from.move ? from.move.action : undefined),
      problem,
      place: this.#liveness.placeOf(stateName(this.flow, snapshot), snapshot),
      fingerprint: this.#fingerprints.of(snapshot, recall),
      recall,
      stage: status === "done" || left ? "over" : open ? "open" : "other",
      onward: false,
      verifies: undefined,
      snapshot,
    };
  }

  #stopped(from: Visit["from"], problem: Problem | undefined): Visit {
    return {
      from,
      detours: 0,
      trace: NO_TRACE,
      problem,
      place: undefined,
      fingerprint: { control: -1, fields: {} },
      recall: {},
      stage: "over",
      // What lies beyond a fault, or an operator's mending, is not known, so it is not called a dead end.
      onward: true,
      verifies: undefined,
      snapshot: undefined,
    };
  }

  #traceOf({ moves = [] }: StepResult, action: string | undefined): Trace {
    const taken = moves.flatMap((it) => it.taken ?? []).map(({ id }) => id);
    const entered = moves.flatMap((it) => it.entered);
    const key = `${action} ${taken} ${entered.map(({ id }) => id)}`;
    const trace = this.#traces.get(key) ?? { taken, entered: entered.map(dottedName), action };
    this.#traces.set(key, trace);
    return trace;
  }
}
