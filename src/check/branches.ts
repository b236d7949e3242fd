import { EXPIRED } from "../core/forms/actions.ts";
import { type EarlierRun, TRANSFER_OUTCOMES } from "../core/input.ts";
import { REPAIRS } from "../core/repair.ts";
import { activeNodes, leavesOf, type Snapshot } from "../core/snapshot.ts";
import { type View, viewOf } from "../core/view.ts";
import type { HostileModel } from "./hostile-model.ts";
import { hasKeypadRoute } from "./keypad-route.ts";
import type { Place } from "./liveness.ts";
import { Memo } from "./memo.ts";
import type { Choices, Move } from "./moves.ts";
import type { Stepper } from "./stepper.ts";
import type { Visit } from "./visit.ts";
import { happenings } from "./world.ts";

const ENDINGS = ["call.ended", ...TRANSFER_OUTCOMES.map((it) => `call.transfer.${it}`)];

interface Known {
  usual: Visit[];
  /** Undefined until they are allowed. */
  detours: Visit[] | undefined;
  hasDetours: boolean;
  /** The steps that verify the caller, each with how many of the earlier calls it has been tried with. */
  verifying: { move: Move; identity: string; tried: number }[];
}

/** The moves that are open to a run, with the snapshot that they were found from. */
type Plan = Choices & { snapshot: Snapshot };

/** Every step that can follow a visit. Each is taken once, however often a search comes back to it. */
export class Branches {
  /** For a ring-back: the first call to have been left in each state. */
  readonly lastCalls: EarlierRun[] = [];
  /** By each state that waits for the caller: whether keys have been seen to lead on from it. */
  readonly keypadRoutes = new Map<Place, boolean>();
  readonly #stepper: Stepper;
  readonly #model: HostileModel;
  readonly #known = new Map<Visit, Known>();
  readonly #plans = new Memo<Plan>();
  readonly #common = new Map<string, Visit[]>();
  readonly #probed = new Set<string>();
  readonly #handled = new Map<Place | undefined, Set<string>>();

  constructor(stepper: Stepper, model: HostileModel) {
    this.#stepper = stepper;
    this.#model = model;
  }

  /** `withheld`: there are detours from here, and `detour` did not allow them. */
  from(visit: Visit, detour: boolean): { visits: Visit[]; withheld: boolean } {
    const known = this.#known.get(visit) ?? this.#usual(visit);
    if (!detour || !known.hasDetours) return { visits: known.usual, withheld: known.hasDetours };
    const moves = known.detours ? [] : [...this.#planOf(visit).detours];
    for (const step of known.verifying) {
      const theirs = this.lastCalls.slice(step.tried).filter(({ identity }) => identity === step.identity);
      moves.push(...theirs.map((lastCall) => ({ ...step.move, lastCall })));
      step.tried = this.lastCalls.length;
    }
    known.detours = [...(known.detours ?? []), ...this.#take(visit, moves, visit.detours + 1)];
    return { visits: [...known.usual, ...known.detours], withheld: false };
  }

  /** The steps that never reach the machine, and so go the same way whatever its context holds. */
  common(visit: Visit): Visit[] {
    const key = `${visit.fingerprint.control} ${visit.detours}`;
    let visits = this.#common.get(key);
    if (!visits) {
      const snapshot = this.#stepper.snapshotOf(visit);
      const view = viewOf(this.#stepper.flow, snapshot);
      const scene = [view.state, view.heard, view.actions.length, view.lookups.length].join();
      const forbidden = this.#probed.has(scene) ? [] : this.#model.forbidden(view);
      this.#probed.add(scene);
      visits = this.#take(visit, [...this.#defaults(visit, snapshot, view, false), ...forbidden]);
      this.#common.set(key, visits);
    }
    return visits;
  }

  #planOf(visit: Visit): Plan {
    const known = this.#plans.get(visit.fingerprint);
    if (known) return known;
    const { flow } = this.#stepper;
    const snapshot = this.#stepper.snapshotOf(visit);
    const view = viewOf(flow, snapshot);
    const offered = this.#model.offered(view, snapshot);
    const world = happenings(flow, snapshot, view);
    const usual = [...offered.usual, ...world.usual, ...this.#defaults(visit, snapshot, view, true)];
    const plan = { usual, detours: [...offered.detours, ...world.detours], snapshot };
    if (this.#stepper.shares) this.#plans.set(visit.fingerprint, this.#stepper.viewed(visit), plan);
    this.#noteLastCall(snapshot);
    return plan;
  }

  #usual(visit: Visit): Known {
    const plan = this.#planOf(visit);
    const usual = this.#take(visit, plan.usual);
    const verifying = usual.flatMap(({ from, verifies: identity }) =>
      identity && "move" in from ? { move: from.move, identity, tried: 0 } : [],
    );
    const known = {
      usual,
      detours: undefined,
      hasDetours: plan.detours.length + verifying.length > 0,
      verifying,
    };
    this.#known.set(visit, known);
    if (visit.place && !this.keypadRoutes.get(visit.place)) {
      const routed = hasKeypadRoute(this.#stepper.flow, plan.snapshot, usual);
      if (routed !== undefined) this.keypadRoutes.set(visit.place, routed);
    }
    return known;
  }

  #take(visit: Visit, moves: readonly Move[], detours?: number): Visit[] {
    return moves.flatMap((move) => this.#stepper.next(visit, move, detours) ?? []);
  }

  /** Repairs, a voicemail and a hang-up: either those from which the machine may hear, or the rest. */
  #defaults(visit: Visit, snapshot: Snapshot, view: View, heard: boolean): Move[] {
    if (snapshot.caller !== "present") return [];
    const handled =
      this.#handled.get(visit.place) ??
      new Set(
        activeNodes(this.#stepper.flow, snapshot).flatMap(({ transitions }) => [...transitions.keys()]),
      );
    this.#handled.set(visit.place, handled);
    const { effects, timers, approval, opening } = snapshot;
    const goesOn =
      approval !== undefined ||
      Object.keys(effects).length > 0 ||
      Object.values(timers).some(({ event }) => event.type !== EXPIRED) ||
      ENDINGS.some((it) => handled.has(it));
    const keyed = view.secret === "keyed" || undefined;
    const all = view.repairs
      .filter(({ name }) => name in REPAIRS)
      .map(({ name }): [string, Move] => [name, { kind: "act", action: name, params: {}, keyed }]);
    if (opening?.call.direction === "outbound" && !visit.recall.voicemail)
      all.push(["call.voicemail", { kind: "voicemail" }]);
    all.push(["call.ended", { kind: "hangUp" }]);
    const mayBeHeard = (event: string): boolean => handled.has(event) || (goesOn && event !== "call.repeat");
    return all.filter(([event]) => mayBeHeard(event) === heard).map(([, move]) => move);
  }

  #noteLastCall({ identities = [], status, value, context }: Snapshot): void {
    const [identity, another] = identities;
    if (identity === undefined || another !== undefined || status === "done") return;
    const state = leavesOf(value).join(",");
    if (this.lastCalls.some((it) => it.identity === identity && it.state === state)) return;
    for (const live of [false, true])
      this.lastCalls.push({ identity, runId: "earlier", state, context, live });
  }
}
