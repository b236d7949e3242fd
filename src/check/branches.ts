import { EXPIRED } from "../core/forms/actions.ts";
import { TRANSFER_OUTCOMES } from "../core/input.ts";
import { CHANGE_LANGUAGE } from "../core/language-change.ts";
import { REPAIRS } from "../core/repair.ts";
import { activeNodes, type Snapshot } from "../core/snapshot.ts";
import { type View, viewOf } from "../core/view.ts";
import type { HostileModel } from "./hostile-model.ts";
import { hasKeypadRoute } from "./keypad-route.ts";
import { LastCalls } from "./last-calls.ts";
import type { Place } from "./liveness.ts";
import { Memo } from "./memo.ts";
import type { Choices, Move } from "./moves.ts";
import type { Stepper } from "./stepper.ts";
import type { Visit } from "./visit.ts";
import { happenings, otherEndings } from "./world.ts";

const ENDINGS = ["call.ended", ...TRANSFER_OUTCOMES.map((it) => `call.transfer.${it}`)];

interface Known {
  usual: Visit[];
  /** Undefined until they are allowed. */
  detours: Visit[] | undefined;
  hasDetours: boolean;
  /** Some of them could lead to another state, as a change of language cannot. */
  strays: boolean;
  /** The steps that verify the caller, each with how many of the earlier calls it has been tried with. */
  verifying: { move: Move; identity: string; tried: number }[];
}

/** The moves that are open to a run, with the snapshot that they were found from. */
type Plan = Choices & {
  snapshot: Snapshot;
  /** By the actions that were accepted: whether no key leads on. */
  keyless: Map<string, boolean>;
};

const changesLanguage = (move: Move): boolean => "action" in move && move.action === CHANGE_LANGUAGE;

/** Every step that can follow a visit. Each is taken once, however often a search comes back to it. */
export class Branches {
  readonly lastCalls: LastCalls;
  /** By state: the first call that waits there for an answer that no key can give. */
  readonly keyless = new Map<Place, Visit>();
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
    this.lastCalls = new LastCalls(stepper);
  }

  /** `withheld`: there are detours from here, and `detour` did not allow them. `unsure`: one may be a way out. */
  from(visit: Visit, detour: boolean): { visits: Visit[]; withheld: boolean; unsure: boolean } {
    const known = this.#known.get(visit) ?? this.#usual(visit);
    const { usual, hasDetours, strays } = known;
    if (!detour || !hasDetours) return { visits: usual, withheld: hasDetours, unsure: strays };
    const { all } = this.lastCalls;
    const moves = known.detours ? [] : [...this.#planOf(visit).detours];
    for (const step of known.verifying) {
      const theirs = all.slice(step.tried).filter(({ identity }) => identity === step.identity);
      moves.push(...theirs.map((lastCall) => this.lastCalls.after(lastCall, step.move)));
      step.tried = all.length;
    }
    known.detours = [...(known.detours ?? []), ...this.#take(visit, moves, visit.detours + 1)];
    return { visits: [...usual, ...known.detours], withheld: false, unsure: false };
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
    const world = happenings(flow, snapshot, view, this.#stepper.maxConfigurations);
    const usual = [...offered.usual, ...world.usual, ...this.#defaults(visit, snapshot, view, true)];
    const plan = { usual, detours: [...offered.detours, ...world.detours], snapshot, keyless: new Map() };
    if (this.#stepper.shares) this.#plans.set(visit.fingerprint, this.#stepper.viewed(visit), plan);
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
      strays: verifying.length > 0 || !plan.detours.every(changesLanguage),
      verifying,
    };
    this.#known.set(visit, known);
    this.lastCalls.note(visit, plan.snapshot);
    const { calls } = this.#stepper.flow;
    if (calls && visit.place && !this.keyless.has(visit.place) && this.#isKeyless(plan, usual))
      this.keyless.set(visit.place, visit);
    return known;
  }

  #isKeyless({ snapshot, keyless }: Plan, next: readonly Visit[]): boolean {
    const accepted = new Set(next.flatMap(({ trace }) => (trace.taken.length > 0 && trace.action) || []));
    const key = [...accepted].join();
    const found = keyless.get(key) ?? hasKeypadRoute(this.#stepper.flow, snapshot, [...accepted]) === false;
    keyless.set(key, found);
    return found;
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
    if (handled.has("call.ended")) {
      const call = { first: "opening" in visit.from, transferred: visit.recall.transferred ?? false };
      for (const move of otherEndings(snapshot, view, call)) all.push(["call.ended", move]);
    }
    const mayBeHeard = (event: string): boolean => handled.has(event) || (goesOn && event !== "call.repeat");
    return all.filter(([event]) => mayBeHeard(event) === heard).map(([, move]) => move);
  }
}
