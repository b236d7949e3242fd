import type { Calls } from "../../call/calls.ts";
import type { CallWatcher, WatchedCall } from "../../call/watcher.ts";
import type { Instruments } from "./instruments.ts";
import type { RunTrace } from "./run-trace.ts";
import { actionName, toolName } from "./step-names.ts";

export function callWatcher(call: WatchedCall, count: Instruments, trace: RunTrace | undefined): CallWatcher {
  const { run, carrier, resumed } = call;
  const flow = run.flow.name;
  const span = trace?.callBegan(call);
  if (resumed) count.callsTakenOver({ flow }, 1);
  return {
    turnEnded: (turn) => void trace?.turn(turn),
    answered(turn, delay) {
      count.turnDelay({ flow, carrier, via: delay.via }, delay.ms / 1000);
      trace?.answered(turn, delay);
    },
    replied(work, voice, outcome) {
      trace?.turn(work);
      trace?.work("reply", work, { voice, outcome }, outcome === "failed" ? outcome : undefined);
    },
    toolCalled(work, { tool, args, output: { success = true, reason } }) {
      const outcome = success ? "accepted" : reason === "unavailable" ? reason : "refused";
      count.toolCalls({ flow, outcome }, (run.services.clock.now() - work.since) / 1000);
      const action = tool === "take_action" ? actionName(run.flow, args.action) : undefined;
      trace?.work("tool", work, { tool: toolName(run.flow, tool), action, outcome }, reason);
    },
    voiceFailed(voice, givenUp) {
      count.voiceFailures({ voice }, 1);
      if (givenUp) count.voiceFallbacks({ voice }, 1);
    },
    ended: (cause) => void (span && trace?.callEnded(span, cause)),
  };
}

export function countTurnedAway(
  calls: Calls,
  carriers: { name: string }[],
  { turnedAway }: Instruments,
): void {
  // Prometheus sees no increase in a series that begins at 1.
  for (const { name: carrier } of carriers)
    for (const outcome of ["refused", "overflow"]) turnedAway({ carrier, outcome }, 0);
  calls.on("turned_away", ({ carrier }, { overflow }) =>
    // A page cannot be put through to a number.
    turnedAway({ carrier, outcome: overflow && carrier !== "browser" ? "overflow" : "refused" }, 1),
  );
}
