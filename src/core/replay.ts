import { stateHash } from "./digest.ts";
import {
  contextDifferences,
  type Difference,
  type Divergence,
  differing,
  entryDifferences,
  gapIn,
  snapshotDifferences,
} from "./divergence.ts";
import { entryFor, type JournalEntry } from "./entry.ts";
import { messageOf } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { impurityIn } from "./impurity.ts";
import type { Input, InputOf } from "./input.ts";
import { toJson } from "./json.ts";
import type { Snapshot } from "./snapshot.ts";
import { begin, type StepResult, step } from "./step.ts";

export interface ReplayOptions {
  /** The last step to take. */
  to?: number | undefined;
  /** The run as it is stored. With it, a journal that is cut short is found, and the snapshot is checked too. */
  stored?: { seq: number; snapshot: Snapshot } | undefined;
}

export interface Replay {
  /** After step `seq`, the last that came out as it was journalled. Missing if that step was skipped. */
  snapshot: Snapshot | undefined;
  seq: number;
  /** The flow's version at that step. */
  version: number;
  checked: number;
  /** How many of the checked steps have no hash, and so were checked less strictly. */
  unhashed: number;
  /** Steps of versions that were not given. */
  skipped: { from: number; to: number; version: number }[];
  divergence?: Divergence;
}

/** A step that came out as it was journalled. */
export interface Retaken {
  flow: Flow;
  entry: JournalEntry;
  before: Snapshot | undefined;
  result: StepResult;
}

export function upgradeIn({ input, verdict }: JournalEntry): InputOf<"upgrade"> | undefined {
  return input.kind === "upgrade" && verdict.accepted ? input : undefined;
}

export function firstVersion(run: { flowVersion: number }, entries: readonly JournalEntry[]): number {
  return entries.map(upgradeIn).find(Boolean)?.from ?? run.flowVersion;
}

/** One step, as it would be stored. Throws if the flow cannot start, or lacks the snapshot's state. */
export function retake(
  flow: Flow,
  before: Snapshot | undefined,
  { seq, input }: { seq: number; input: Input },
): { snapshot: Snapshot; entry: JournalEntry; result: StepResult } {
  const result = before ? step(flow, before, input) : begin(flow, input);
  const entry = entryFor(flow, seq, input, before ?? null, result);
  return { snapshot: toJson(result.snapshot) as unknown as Snapshot, entry, result };
}

function hintFor(flow: Flow): string {
  const impurity = impurityIn(flow);
  return impurity
    ? `The machine uses ${impurity}, which a replay cannot repeat. Get the time, a random value or a setting from an effect's output.`
    : `Either ${flow.name} has changed while its version stayed ${flow.version}, or it reads the clock, a random value or a setting, or the stored run was altered.`;
}

/** A hash cannot say what differs. The next snapshot that was stored whole often can. */
export function laterContext(
  flow: Flow,
  snapshot: Snapshot,
  rest: readonly JournalEntry[],
  stored: Snapshot | undefined,
): Difference[] {
  let now = snapshot;
  for (const entry of rest) {
    const upgrade = upgradeIn(entry);
    if (upgrade) return contextDifferences(upgrade.before, now);
    now = step(flow, now, entry.input).snapshot;
  }
  return stored ? contextDifferences(stored, now) : [];
}

/**
 * Rebuilds a run from its whole journal, with no effect run, and stops at the first step that differs.
 * `flows` holds a flow for each version that the run has had. The steps of any other version are skipped.
 */
export function replay(
  flows: readonly Flow[],
  run: { flow: string; flowVersion: number },
  entries: readonly JournalEntry[],
  options: ReplayOptions = {},
): Replay {
  const steps = replaySteps(flows, run, entries, options);
  for (;;) {
    const next = steps.next();
    if (next.done) return next.value;
  }
}

/** The same, a step at a time. With `brief`, it does not run on past a wrong hash to find what differs. */
export function* replaySteps(
  flows: readonly Flow[],
  run: { flow: string; flowVersion: number },
  entries: readonly JournalEntry[],
  { to = Number.POSITIVE_INFINITY, stored, brief }: ReplayOptions & { brief?: boolean },
): Generator<Retaken, Replay> {
  const first = firstVersion(run, entries);
  const done: Replay = { snapshot: undefined, seq: 0, version: first, checked: 0, unhashed: 0, skipped: [] };
  const gap = gapIn(entries, stored?.seq ?? 0);

  for (const [index, entry] of entries.slice(0, to).entries()) {
    if (gap?.seq === index + 1) break;
    const { seq, input, stateBefore } = entry;
    const diverged = (differences: Difference[], hint: string): Replay => ({
      ...done,
      divergence: { seq, input, stateBefore, differences, hint },
    });
    const previous = entries[index - 1]?.hash;
    if (previous && !entry.hash)
      return diverged(differing("hash", null, "a hash"), "This step has lost its hash.");

    const upgrade = upgradeIn(entry);
    const version = upgrade?.to ?? done.version;
    const flow = flows.find((it) => it.name === run.flow && it.version === version);
    if (upgrade) {
      const differences = done.snapshot
        ? snapshotDifferences(upgrade.before, done.snapshot)
        : differing("hash", previous, previous && stateHash(upgrade.before));
      if (differences.length > 0)
        return diverged(differences, "The upgrade does not start from where the step before it ended.");
    }
    if (!flow) {
      const last = done.skipped.at(-1);
      if (last?.version === version) last.to = seq;
      else done.skipped.push({ from: seq, to: seq, version });
      Object.assign(done, { seq, version, snapshot: undefined });
      continue;
    }

    try {
      const before = done.snapshot ?? upgrade?.before;
      const taken = retake(flow, before, entry);
      const differences = entryDifferences(entry, taken.entry);
      if (differences[0]?.what === "hash" && !brief) {
        const rest = entries.slice(index + 1, stored?.seq);
        differences.push(...laterContext(flow, taken.snapshot, rest, stored?.snapshot));
      }
      if (differences.length === 0 && stored?.seq === seq)
        differences.push(...snapshotDifferences(stored.snapshot, taken.snapshot));
      if (differences.length > 0) return diverged(differences, hintFor(flow));
      Object.assign(done, { seq, version, snapshot: taken.snapshot });
      yield { flow, entry, before, result: taken.result };
    } catch (error) {
      return diverged(differing("state", entry.stateAfter, null), `The flow threw: ${messageOf(error)}`);
    }
    done.checked += 1;
    if (!entry.hash) done.unhashed += 1;
  }
  return gap && gap.seq <= to ? { ...done, divergence: gap } : done;
}
