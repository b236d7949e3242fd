import { policyOf, type RetryPolicy } from "../core/effect.ts";
import { asksAgain } from "../core/effect-facts.ts";
import type { Flow } from "../core/flow.ts";
import type { EffectOutcome, Fact } from "../core/input.ts";
import { titleOf, workOf } from "../core/saga.ts";
import { attemptOf, type OpenEffect, type Snapshot } from "../core/snapshot.ts";
import type { AttemptResult } from "./attempt.ts";
import type { Draft } from "./run.ts";

export interface Attempted {
  flow: Flow;
  snapshot: Snapshot;
  key: string;
  open: OpenEffect;
  now: number;
  /** The attempt was cut short by nothing that a pause would mend. */
  atOnce?: boolean;
}

/** Enough to reach any `maxDelayMs`, and few enough that the product stays a number. */
const MAX_DOUBLINGS = 50;

function pauseAfter(attempt: number, { delayMs, maxDelayMs }: RetryPolicy): number {
  return Math.min(delayMs * 2 ** Math.min(attempt - 1, MAX_DOUBLINGS), maxDelayMs);
}

/** What the journal is told after an attempt: how the effect has ended, or when it is tried again. */
export function factAfter(
  result: AttemptResult,
  { flow, snapshot, key, open, now, atOnce }: Attempted,
): Draft<Fact> {
  const attempt = attemptOf(open);
  const title = titleOf(open);
  const envelope = { source: "effect", correlationId: open.correlationId } as const;
  const ended = (outcome: EffectOutcome, reason: string): Draft<Fact> => {
    const id = `${outcome.status === "unknown" ? "limit" : "effect"}:${key}${attempt > 1 ? `#${attempt}` : ""}`;
    return { kind: "effect", key, outcome, attempt, id, reason, ...envelope };
  };
  if (result.status === "done") return ended(result, `${title} returned.`);

  const listed = snapshot.effects[key];
  if (!listed || attemptOf(listed) !== attempt) {
    const { status } = result;
    const late = status === "failed" ? { status, error: result.error } : { status, why: result.why };
    return { ...ended(late, `${title} was no longer awaited.`), id: `late:${key}#${attempt}` };
  }

  const effect = workOf(flow, open)?.effect;
  const policy = effect && policyOf(effect);
  const lostSecret = result.status === "failed" && result.cause === "secret_lost";
  const doubtful =
    !effect?.asks &&
    (result.status === "unknown" ||
      (open.doubtful === true &&
        !result.certain &&
        !(lostSecret && !open.detached && asksAgain(flow, snapshot))));
  const why = result.status === "failed" ? result.error : result.why;
  const worthAnother =
    result.status === "failed" ? !lostSecret && (doubtful || result.passing) : !result.final;

  if (policy && worthAnother && attempt < policy.attempts) {
    const askedFor = (result.status === "failed" && result.waitMs) || 0;
    const delayMs = atOnce ? 0 : Math.max(pauseAfter(attempt, policy), askedFor);
    const next = { key, attempt: attempt + 1, dueAt: now + delayMs, doubtful };
    const reason = `${title} ${doubtful ? "may or may not have happened" : "failed"}. ${why}`;
    return { kind: "retry", ...next, id: `retry:${key}#${next.attempt}`, reason, ...envelope };
  }
  if (effect?.looksUp) return ended({ status: "failed", error: why }, `${title} found nothing out.`);
  // A fork with effects off has asked no model, and parks so that an operator can supply the answer.
  if (effect?.asks && !(snapshot.recorded && result.status === "unknown"))
    return ended({ status: "failed", error: why }, `${title} got no answer that it could use.`);
  if (result.status === "failed" && !doubtful) {
    const { certain: _, passing: __, waitMs: ___, ...failure } = result;
    return ended(failure, `${title} threw.`);
  }
  const hint = `${title} may have happened, and attempt ${attempt} was the last. ${why}`;
  return ended({ status: "unknown", why: hint }, `${title} gave no result.`);
}
