import type { TimelineStep } from "../../api/timeline.ts";
import { wordsAfter } from "../../check/dialogue.ts";
import type { Flow } from "../../core/flow.ts";
import { recordedIn, requestDigest } from "../../core/fork.ts";
import type { JsonObject } from "../../core/json.ts";
import { type Replay, type Retaken, replaySteps } from "../../core/replay.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import type { RunRecord } from "../../store/run-source.ts";
import { withoutHandles } from "./without-handles.ts";

/** A page asks again each second while a call is live, so the work of one answer is bounded. */
export const MAX_REPLAYED = 1_000;

export type ReplayedStep = NonNullable<TimelineStep["replayed"]> & { said: string[] };

export interface Replayed {
  /** By each step's number. */
  steps: Map<number, ReplayedStep>;
  /** Why some are missing. */
  unreplayed: string | null;
}

function changedBy({ before, result }: Retaken): JsonObject {
  const [old, now] = [before?.context ?? {}, result.snapshot.context];
  if (old === now) return {};
  const fields = Object.keys({ ...old, ...now }).filter(
    (field) => JSON.stringify(old[field]) !== JSON.stringify(now[field]),
  );
  return Object.fromEntries(fields.map((field) => [field, withoutHandles(now[field])]));
}

function isInCall({ status, caller, parting }: Snapshot): boolean {
  return status === "active" && caller === "present" && !parting;
}

function whyNot(run: RunRecord, { skipped, divergence }: Replay): string | null {
  const reasons = skipped.map(({ from, to, version }) => {
    const steps = from === to ? `Step ${from} is` : `Steps ${from} to ${to} are`;
    return `${steps} of ${run.flow} version ${version}, which is not served here.`;
  });
  if (divergence) reasons.push(`Step ${divergence.seq} does not replay. ${divergence.hint ?? ""}`.trim());
  else if (run.seq > MAX_REPLAYED && run.flowVersion !== skipped.at(-1)?.version)
    reasons.push(`Only the first ${MAX_REPLAYED.toLocaleString("en-US")} steps are replayed.`);
  return reasons.join(" ") || null;
}

/** Pauses after each step. */
export function* replayedIn(run: RunRecord, flow: Flow | undefined): Generator<void, Replayed> {
  const to = flow?.version === run.flowVersion ? MAX_REPLAYED : undefined;
  const replaying = replaySteps(flow ? [flow] : [], run, run.journal, { to, stored: run, brief: true });
  const recorded = recordedIn(run.journal.slice(0, MAX_REPLAYED), 0);
  const steps = new Map<number, ReplayedStep>();
  let working: ReplayedStep[] = [];
  for (;;) {
    const next = replaying.next();
    if (next.done) return { steps, unreplayed: whyNot(run, next.value) };
    const { flow, entry, before, result } = next.value;
    const step: ReplayedStep = {
      taken: result.moves?.flatMap(({ taken = [] }) => taken.map(({ id }) => id)) ?? [],
      changed: changedBy(next.value),
      callable: false,
      said: result.verdict.accepted ? wordsAfter(flow, before, result) : [],
    };
    steps.set(entry.seq, step);

    // A fork's open effects end at once as they did here, or else park it. The call comes after that.
    const open = Object.values(result.snapshot.effects);
    const goesOn = isInCall(result.snapshot) && open.every((it) => requestDigest(it) in recorded);
    working.push(step);
    if (!goesOn || open.length === 0) {
      for (const it of working) it.callable = goesOn;
      working = [];
    }
    yield;
  }
}
