import { policyOf } from "../core/effect.ts";
import { asksAgain } from "../core/effect-facts.ts";
import { titleOf, workOf } from "../core/saga.ts";
import { attemptOf, epochOf, type OpenEffect } from "../core/snapshot.ts";
import { holdsSecret } from "../core/values/secret.ts";
import { factAfter } from "./retry.ts";
import type { JournalEntry, Run } from "./run.ts";

/**
 * The caller is waiting, so effects that another node began are tried again now, and not when their jobs
 * fall due. Where that could do harm, an attempt is given all of its time.
 */
export function restartEffects(run: Run, journal: readonly JournalEntry[]): void {
  const { flow, snapshot, services } = run;
  const now = services.clock.now();
  for (const [key, open] of Object.entries(snapshot.effects)) {
    const effect = workOf(flow, open)?.effect;
    if (open.child) continue;
    if (!effect || run.jobs.isRunning(key, open) || attemptOf(open) >= policyOf(effect).attempts) continue;
    if (isInPause(open, now)) continue;
    if (outlivedStream(journal, key, epochOf(snapshot) - 1)) continue;
    // Without the secret an attempt here could only park the run, while the other may yet succeed.
    // A look-up is given the whole context, and can open nothing in it.
    if (!effect.looksUp && holdsSecret(open.input) && (open.detached || !asksAgain(flow, snapshot))) continue;
    const unknown = { status: "unknown", why: "Another node has taken the call over." } as const;
    void run.report(factAfter(unknown, { flow, snapshot, key, open, now, atOnce: true }));
  }
}

/** For a run with no call: each attempt of a node that is not among `alive` is followed by the next at once. */
export async function resumeEffects(run: Run, alive: ReadonlySet<string>): Promise<void> {
  const { flow, services } = run;
  const journal = await run.journal();
  for (const [key, open] of Object.entries(run.snapshot.effects)) {
    const opener = openerOf(journal, key);
    if (open.child || run.jobs.isRunning(key, open) || alive.has(opener?.node ?? "")) continue;
    const now = services.clock.now();
    // It has not begun, so there is no doubt over it, and it keeps the rest of its pause.
    if (opener && isInPause(open, now)) {
      run.jobs.start(key, open, opener.seq);
      continue;
    }
    const attempt = attemptOf(open) + 1;
    const why = "Its process stopped.";
    // What changes nothing is asked again however often it is interrupted.
    await run.record(
      workOf(flow, open)?.effect.readOnly
        ? {
            ...({ kind: "retry", key, attempt, dueAt: now, doubtful: open.doubtful === true } as const),
            ...({
              id: `retry:${key}#${attempt}`,
              source: "effect",
              correlationId: open.correlationId,
            } as const),
            reason: `${titleOf(open)} was interrupted. ${why}`,
          }
        : factAfter(
            { status: "unknown", why },
            { flow, snapshot: run.snapshot, key, open, now, atOnce: true },
          ),
    );
  }
}

/** Before a retry. A provider may have asked for it. */
function isInPause(open: OpenEffect, now: number): boolean {
  return attemptOf(open) > 1 && now < (open.dueAt ?? 0);
}

function openerOf(journal: readonly JournalEntry[], key: string): JournalEntry | undefined {
  return journal.findLast(({ commands }) =>
    commands.some((command) => command.kind === "start_effect" && command.key === key),
  );
}

/** The node that runs the effect has itself journalled the end of its stream, as in a deploy, so it has not died. */
function outlivedStream(journal: readonly JournalEntry[], key: string, epoch: number): boolean {
  const opened = openerOf(journal, key);
  return journal.some(
    ({ input, node }) => input.kind === "lost" && input.epoch === epoch && node === opened?.node,
  );
}
