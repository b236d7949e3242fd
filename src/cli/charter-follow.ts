import { randomUUID } from "node:crypto";
import type { JournalEntry } from "../core/entry.ts";
import { type Followed, followRun, type Member, type Onlooker } from "../runtime/follow-run.ts";
import type { Run } from "../runtime/run.ts";
import { askOperator, quoted, showRequest } from "./charter-review.ts";
import { print } from "./print.ts";
import type { Progress } from "./progress.ts";
import type { RunServer } from "./run-server.ts";

export interface Following {
  server: RunServer;
  progress: Progress;
  resumed: boolean;
  /** It leaves the decision to others, and stays for it. */
  wait: boolean;
  /** That of the operator who is at the terminal, if one is. */
  token: string | undefined;
  interrupted: AbortSignal;
}

function findingsIn({ input }: JournalEntry): string[] {
  const findings = input.kind === "effect" && Object(Object(input.outcome).output).findings;
  return typeof findings === "string" ? quoted(findings) : [];
}

async function takeUp(run: Run): Promise<boolean> {
  const id = randomUUID();
  const { verdict } = await run.record({
    ...{ kind: "action", action: "TAKE_UP", params: {}, turn: run.snapshot.turn },
    ...{ id, source: "server", reason: "ringfence charter took the run up.", correlationId: id },
  } as const);
  return verdict.accepted;
}

/** Sees a charter through until it ends, is interrupted, or waits for a decision that cannot be had here. */
export async function followCharter(id: string, following: Following): Promise<Followed> {
  const { server, progress, wait, token, interrupted } = following;
  const { runtime } = server;
  let told = following.resumed ? ((await runtime.store.load(id))?.seq ?? 0) : 0;
  let shown: string | undefined;
  const onlooker: Onlooker = {
    step(entry, run) {
      if (entry.seq <= told) return;
      told = entry.seq;
      print(findingsIn(entry));
      progress.step(entry, run);
    },
    standing(run: Member) {
      const { approval } = run.snapshot;
      if (!approval) return;
      if (!wait) runtime.brake.steps = 0;
      if (approval.digest === shown) return;
      shown = approval.digest;
      showRequest(approval);
      if (wait) for (const line of server.howToDecide(run)) progress.row("waits", line);
    },
  };

  for (let resumed = following.resumed; ; resumed = false) {
    const followed = await followRun(server, id, onlooker, resumed);
    const { approval } = followed.run.snapshot;
    if (followed.why === "ended" || followed.why === "parked") return followed;
    if (interrupted.aborted) return { ...followed, why: "halted" };
    runtime.brake.steps = Number.POSITIVE_INFINITY;
    if (followed.why === "idle" && !(await runtime.use(id, takeUp))) return followed;
    // Another operator may have decided meanwhile, and only a request that has been shown is asked about.
    if (!approval || approval.digest !== shown) continue;
    if (!token || !(await askOperator(runtime, id, approval, token, interrupted))) return followed;
  }
}
