import type { EarlierRun } from "../core/input.ts";
import { takesRingBacks } from "../core/ring-back.ts";
import { leavesOf, type Snapshot } from "../core/snapshot.ts";
import { valuesOf } from "./memo.ts";
import type { Move } from "./moves.ts";
import type { Stepper } from "./stepper.ts";
import type { Visit } from "./visit.ts";

interface Left {
  visit: Visit;
  identity: string;
  state: string;
}

/** For a ring-back: the calls of a search that could have been the caller's last. */
export class LastCalls {
  /** It is only added to. */
  readonly all: EarlierRun[] = [];
  readonly #stepper: Stepper;
  readonly #wanted: boolean;
  readonly #chosen: Left[] = [];
  readonly #moves = new WeakMap<Move, Map<EarlierRun, Move>>();
  #others: Left[] = [];

  constructor(stepper: Stepper) {
    this.#stepper = stepper;
    this.#wanted = takesRingBacks(stepper.flow);
  }

  /** The move that verifies a caller who has rung back. It is always the same object, so that its step can be reused. */
  after(lastCall: EarlierRun, move: Move): Move {
    const byCall = this.#moves.get(move) ?? new Map<EarlierRun, Move>();
    const found = byCall.get(lastCall) ?? { ...move, lastCall };
    this.#moves.set(move, byCall.set(lastCall, found));
    return found;
  }

  /** `snapshot` need only agree with the visit in all but its context. */
  note(visit: Visit, { identities = [], status, value }: Snapshot): void {
    const [identity, another] = identities;
    if (!this.#wanted || identity === undefined || another !== undefined || status === "done") return;
    this.#others.push({ visit, identity, state: leavesOf(value).join(",") });
  }

  /**
   * Adds those that differ in a field that a ring-back has been seen to read, and that have left a detour for it.
   * Gives whether there were any.
   */
  grow(detours: number): boolean {
    const fields = [...this.#stepper.recalled];
    const keyOf = ({ visit, identity, state }: Left): string =>
      JSON.stringify([identity, state]) + valuesOf(fields, visit.fingerprint);
    const known = new Set(this.#chosen.map(keyOf));
    const before = this.all.length;
    this.#others = this.#others.filter((left) => {
      if (left.visit.detours >= detours || known.has(keyOf(left))) return true;
      known.add(keyOf(left));
      this.#chosen.push(left);
      const { visit, identity, state } = left;
      const { context } = this.#stepper.snapshotOf(visit);
      for (const live of [false, true]) this.all.push({ identity, runId: "earlier", state, context, live });
      return false;
    });
    return this.all.length > before;
  }
}
