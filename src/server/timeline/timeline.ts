import type { Timeline, TimelineStep } from "../../api/timeline.ts";
import type { Flow } from "../../core/flow.ts";
import { firstVersion, upgradeIn } from "../../core/replay.ts";
import type { RunRecord } from "../../store/run-source.ts";
import { costOf, type Usage } from "../../store/usage-totals.ts";
import { consentsIn } from "./consents.ts";
import { effectsIn } from "./effects.ts";
import { replayedIn } from "./replayed.ts";
import { commandsOf, titleOf } from "./titles.ts";
import { withoutHandles } from "./without-handles.ts";

/** As the run list has it. Format 1 has no hashes, and its calls ended with their server. */
function isLive({ snapshot, call, journal }: RunRecord): boolean {
  const waitsForCall = call === null && snapshot.graceEndsAt !== undefined;
  return snapshot.caller === "present" && !waitsForCall && journal.at(-1)?.hash !== undefined;
}

/** Pure. It pauses after each small piece of work, so that its caller can let other work in. */
export function* timelineOf(
  record: RunRecord,
  flow: Flow | undefined,
  usage: readonly (Usage & { seq: number })[],
): Generator<void, Timeline> {
  const { format: _, seq: __, snapshot, journal, ...run } = record;
  const { steps: replayedSteps, unreplayed } = yield* replayedIn(record, flow);
  const usageAt = Map.groupBy(usage, ({ seq }) => seq);
  const steps: TimelineStep[] = [];
  let version = firstVersion(run, journal);
  for (const entry of journal) {
    const { seq, input, verdict, commands } = entry;
    const { title, detail } = titleOf(entry);
    const [again, used] = [replayedSteps.get(seq), usageAt.get(seq)];
    version = upgradeIn(entry)?.to ?? version;
    steps.push({
      seq,
      at: new Date(input.at).toISOString(),
      source: input.source,
      kind: input.kind,
      title,
      detail: withoutHandles(detail),
      reason: input.reason,
      refusal: verdict.accepted ? null : { reason: verdict.reason, hint: verdict.hint },
      version,
      state: entry.stateAfter,
      entered: entry.entered,
      said: again?.said ?? commands.flatMap((it) => (it.kind === "say" ? it.text : [])),
      commands: commandsOf(entry),
      replayed: again ? { taken: again.taken, changed: again.changed, callable: again.callable } : null,
      cost: used ? costOf(used) : null,
    });
    yield;
  }
  return {
    run: { ...run, live: isLive(record) },
    effectsAre: snapshot.recorded ? "off" : "on",
    identities: snapshot.identities ?? [],
    steps,
    consents: consentsIn(journal),
    effects: effectsIn(journal),
    cost: costOf(usage),
    unreplayed,
  };
}
