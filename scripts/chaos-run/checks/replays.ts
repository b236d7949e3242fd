import { isDeepStrictEqual } from "node:util";
import type { Flow } from "../../../src/core/flow.ts";
import { replay } from "../../../src/core/replay.ts";
import type { Facts, RunRecord } from "../facts.ts";

function problemOf(run: RunRecord, flow: Flow): string | undefined {
  const { divergence, checked, unhashed, snapshot } = replay([flow], run, run.journal);
  if (divergence) return `diverges at step ${divergence.seq}: ${JSON.stringify(divergence.differences)}`;
  if (checked - unhashed !== run.seq) return `has ${run.seq} steps, and ${checked - unhashed} were checked`;
  // Compared here, so that the verdict does not rest on the server's own idea of what is equal.
  return isDeepStrictEqual(snapshot, run.snapshot)
    ? undefined
    : "replays to another snapshot than the stored one";
}

export function wrongReplays({ runs }: Pick<Facts, "runs">, flow: Flow): string[] {
  return runs.flatMap((run) => {
    const problem = problemOf(run, flow);
    return problem ? [`Run ${run.id} ${problem}.`] : [];
  });
}
