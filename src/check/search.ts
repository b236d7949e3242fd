import type { Flow } from "../core/flow.ts";
import { Branches } from "./branches.ts";
import { HostileModel } from "./hostile-model.ts";
import type { Place } from "./liveness.ts";
import { valuesOf } from "./memo.ts";
import { type Handoff, Stepper } from "./stepper.ts";
import type { Visit } from "./visit.ts";
import { type Origin, originsOf } from "./world.ts";

export const MAX_CONFIGURATIONS = 250_000;
/** One more detour can multiply a search by twenty, so it is allowed only while the search is this small. */
const SMALL = 1_000;

export interface Bounds {
  maxConfigurations?: number | undefined;
  /** The most detours in one call. Left out, it is one, or more while the search stays small. */
  detours?: number | undefined;
}

export interface Progress {
  configurations: number;
  steps: number;
}

/** All the runs that behave alike from here on. */
export interface Configuration {
  /** The shortest call to it. */
  visit: Visit;
  /** The fewest detours that it has been reached with. */
  detours: number;
  /** Where the flow's own progress leads. */
  onward: Configuration[];
  /** In a flow with no call: where that progress leads without a wait, and whether a model is asked on the way. */
  unpaced?: { to: Configuration; asks: boolean }[];
  /** The flow can end the call from here. */
  ends: boolean;
  /** It may be able to, by a detour that was not allowed. */
  unsure: boolean;
}

interface Round {
  configurations: Configuration[];
  /** Every step that was accepted or threw, those of shorter calls first. */
  visits: Visit[];
  withheld: boolean;
  cutShort: boolean;
}

export interface Search extends Omit<Round, "withheld"> {
  steps: number;
  refused: number;
  /** Null if no bound on detours kept any call out. */
  detours: number | null;
  keyless: ReadonlyMap<Place, Visit>;
  handoffs: Handoff[];
}

function keyOf({ fingerprint, place }: Visit): string {
  return fingerprint.control + valuesOf(place?.live ?? [], fingerprint);
}

/** One breadth-first pass, which merges runs by the fields that are known to matter as it begins. */
function* round(
  stepper: Stepper,
  branches: Branches,
  roots: Visit[],
  most: number,
  detours: number,
): Generator<Progress, Round> {
  const byKey = new Map<string, Configuration>();
  const controls = new Set<string>();
  const queue: [Visit, Configuration][] = [];
  const found: Omit<Round, "configurations"> = { visits: [], withheld: false, cutShort: false };

  const reach = (visit: Visit): Configuration | undefined => {
    found.visits.push(visit);
    if (!visit.place) return undefined;
    const key = keyOf(visit);
    const known = byKey.get(key);
    if (known && known.detours <= visit.detours) {
      visit.snapshot = undefined;
      return known;
    }
    const configuration = known ?? { visit, detours: 0, onward: [], ends: false, unsure: false };
    configuration.detours = visit.detours;
    byKey.set(key, configuration);
    queue.push([visit, configuration]);
    return configuration;
  };

  for (const root of roots) reach(root);
  for (const [visit, configuration] of queue) {
    found.cutShort = byKey.size > most;
    if (found.cutShort) break;
    const { visits, withheld, unsure } = branches.from(visit, visit.detours < detours);
    const control = `${visit.fingerprint.control} ${visit.detours}`;
    const common = controls.has(control) ? [] : branches.common(visit);
    controls.add(control);
    found.withheld ||= withheld;
    configuration.unsure = unsure;
    for (const next of [...visits, ...common]) {
      const reached = reach(next);
      if (next.onward && reached) configuration.onward.push(reached);
      if (next.onward && reached && next.pace && next.pace !== "waits") {
        configuration.unpaced ??= [];
        configuration.unpaced.push({ to: reached, asks: next.pace === "asks" });
      }
      configuration.ends ||= next.onward && next.stage === "over";
    }
    // A copy lets go of the view that is cached for the snapshot, which is several times its size.
    visit.snapshot &&= { ...visit.snapshot };
    yield { configurations: byKey.size, steps: stepper.counts.steps };
  }
  return { ...found, configurations: [...byKey.values()] };
}

/**
 * Follows every call that the flow allows. A pass may show that a field matters which it took not to, so passes
 * are repeated until one shows nothing new. No step is taken twice for that.
 */
export function* search(
  flow: Flow,
  bounds: Bounds = {},
  origins: Origin[] = originsOf(flow),
): Generator<Progress, Search> {
  const { maxConfigurations = MAX_CONFIGURATIONS } = bounds;
  const stepper = new Stepper(flow, maxConfigurations);
  const branches = new Branches(stepper, new HostileModel(flow));
  const roots = origins.map((origin) => stepper.first(origin));
  let detours = bounds.detours ?? 1;
  let complete: Search | undefined;
  for (;;) {
    const { withheld, ...found } = yield* round(stepper, branches, roots, maxConfigurations, detours);
    const result = {
      ...found,
      ...stepper.counts,
      detours: withheld ? detours : null,
      keyless: branches.keyless,
      handoffs: [...stepper.handoffs.values()],
    };
    if (found.cutShort) return complete ?? result;
    if (!stepper.settle() || branches.lastCalls.grow(detours)) continue;
    const goesDeeper = withheld && bounds.detours === undefined && found.configurations.length <= SMALL;
    if (!goesDeeper || found.visits.some(({ problem }) => problem)) return result;
    complete = result;
    detours += 1;
  }
}

export function searchNow(flow: Flow, bounds?: Bounds, origins?: Origin[]): Search {
  const searching = search(flow, bounds, origins);
  for (;;) {
    const { done, value } = searching.next();
    if (done) return value;
  }
}
