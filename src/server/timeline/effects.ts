import type { TimelineEffect } from "../../api/timeline.ts";
import type { JournalEntry } from "../../core/entry.ts";
import type { EffectOutcome } from "../../core/input.ts";
import { attemptOf } from "../../core/snapshot.ts";
import { effectName, parks, resultOf } from "./titles.ts";
import { withoutHandles } from "./without-handles.ts";

function endingIn(entry: JournalEntry): { key: string; outcome: EffectOutcome } | undefined {
  const { input, verdict } = entry;
  if (input.kind === "effect") return input;
  return input.kind === "unpark" && verdict.accepted ? input.settled : undefined;
}

/** In the order of their starts. Each step of a saga, and each undoing, is one. */
export function effectsIn(journal: readonly JournalEntry[]): TimelineEffect[] {
  const effects = new Map<string, TimelineEffect & { startedAt: number }>();
  for (const entry of journal) {
    const { seq, input, verdict, commands } = entry;
    const end = (key: string, status: TimelineEffect["status"]): void => {
      const effect = effects.get(key);
      if (effect) Object.assign(effect, { status, endedSeq: seq, ms: input.at - effect.startedAt });
    };

    const ending = endingIn(entry);
    const ended = ending && effects.get(ending.key);
    if (ended) {
      // A result on which the flow threw is a result all the same.
      const counts = verdict.accepted || parks(entry);
      if (counts) end(ending.key, ending.outcome.status);
      // The machine never saw a late one, but it tells what became of the work.
      if (counts || ended.status === "abandoned" || ended.status === "unknown")
        ended.result = withoutHandles(resultOf(ending.outcome));
    }

    for (const command of commands) {
      if (command.kind === "stop_effect" && effects.get(command.key)?.status === "running")
        end(command.key, parks(entry) ? "unknown" : "abandoned");
      if (command.kind !== "start_effect") continue;
      const { key } = command;
      const earlier = effects.get(key);
      effects.set(key, {
        key,
        name: effectName(key),
        input: withoutHandles(command.input),
        startedSeq: earlier?.startedSeq ?? seq,
        // The time between a step and its fork is no part of the work.
        startedAt: earlier && input.kind !== "fork" ? earlier.startedAt : input.at,
        endedSeq: null,
        attempts: attemptOf(command),
        status: "running",
        result: null,
        ms: null,
      });
    }
  }
  return [...effects.values()].map(({ startedAt: _, ...effect }) => effect);
}
