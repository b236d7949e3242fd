import {
  DeclinedError,
  type Effect,
  type EffectScope,
  TryLaterError,
  UnknownOutcomeError,
} from "../core/effect.ts";
import { messageOf } from "../core/errors.ts";
import type { Ending, Failure } from "../core/input.ts";
import { type Json, toJson } from "../core/json.ts";
import { attemptOf, type OpenEffect } from "../core/snapshot.ts";
import type { ModelAccount } from "../core/text-model.ts";
import { type Database, DatabaseAwayError } from "../store/database.ts";
import { once } from "../store/once.ts";
import { SecretLostError, type Secrets, withoutSecrets } from "./secrets.ts";

export type AttemptResult =
  | { status: "done"; output: Json }
  /** `certain`: no earlier attempt has happened either. `passing`: another may fare better. */
  | (Failure & { certain: boolean; passing: boolean; waitMs?: number })
  /** `final`: another attempt would tell no more. */
  | { status: "unknown"; why: string; final?: boolean };

export interface Attempt {
  runId: string;
  key: string;
  open: OpenEffect;
  effect: Effect;
  input: Json;
  db: Database;
  now: number;
  secrets: Secrets;
  signal: AbortSignal;
  account?: ModelAccount | undefined;
}

const CUT_OFF = [
  "ECONNRESET",
  "EPIPE",
  "ETIMEDOUT",
  "UND_ERR_SOCKET",
  "ECONNABORTED",
  "ERR_STREAM_PREMATURE_CLOSE",
];
/** Postgres has rolled the transaction back, and asks for it to be tried again. */
const COLLISIONS = ["40001", "40P01"];
const MAX_CAUSES = 5;

/** A request that timed out, was aborted or lost its connection may have been carried out. */
function leavesDoubt(error: unknown): boolean {
  for (let depth = 0, at = error; at instanceof Error && depth < MAX_CAUSES; depth++, at = at.cause) {
    if (at instanceof DeclinedError) return false;
    if (at instanceof UnknownOutcomeError || at instanceof DatabaseAwayError) return true;
    if (CUT_OFF.includes(Object(at).code)) return true;
    if (/(Timeout|Connection|Abort)Error\b/.test(`${at.name} ${at.constructor.name}`)) return true;
  }
  return false;
}

/** Runs an effect's code once, and says what that shows. Never rejects. */
export async function attempt({
  runId,
  key,
  open,
  effect,
  input,
  db,
  now,
  secrets,
  signal,
  account,
}: Attempt): Promise<AttemptResult> {
  const opened: string[] = [];
  let usedOnce = false;
  let written = false;
  /** The failure that `once` has stored. */
  let certain: unknown = Symbol();
  const failureOf = (error: unknown): Failure => ({
    status: "failed",
    error: secrets.scrub(messageOf(error)),
    ...(error instanceof DeclinedError && { cause: "declined" }),
    ...(error instanceof SecretLostError && { cause: "secret_lost" }),
  });
  // Undoing must succeed in the end, so its failures are never taken as final.
  const passing = (error: unknown): boolean =>
    open.saga?.failure !== undefined || COLLISIONS.includes(Object(error).code) || wanted(effect, error);

  const scope: EffectScope = {
    key: `${runId}:${key}`,
    attempt: attemptOf(open),
    now,
    db: effect.readOnly ? { ...db.readOnly, transaction: (work) => work(db.readOnly) } : db,
    signal,
    ...(account && { account }),
    open(secret) {
      opened.push(secrets.open(secret));
      return secrets.open(secret);
    },
    async once<T>(work: Parameters<EffectScope["once"]>[0]): Promise<T> {
      if (effect.readOnly) throw new Error("once() is for writes, and this effect is readOnly.");
      if (usedOnce)
        throw new Error("once() can be called only once in an effect. Use a saga for several writes.");
      usedOnce = true;
      const ending = await once(db, runId, key, async (tx): Promise<Ending> => {
        try {
          return { status: "done", output: withoutSecrets(toJson(await work(tx)), opened) };
        } catch (error) {
          if (leavesDoubt(error) || passing(error)) throw error;
          return failureOf(error);
        }
      });
      written = ending.status === "done";
      if (ending.status === "done") return ending.output as T;
      const kinds = { declined: DeclinedError, secret_lost: SecretLostError };
      certain = new (ending.cause ? kinds[ending.cause] : Error)(ending.error);
      throw certain;
    },
  };
  let output: unknown;
  try {
    output = await effect.run(structuredClone(input) as never, scope);
  } catch (error) {
    if (error instanceof TryLaterError)
      return { ...failureOf(error), certain: false, passing: true, waitMs: error.waitMs };
    const sure = error === certain || error instanceof DeclinedError;
    // What `once` has committed stays, whatever is thrown after it.
    if (leavesDoubt(error) || (written && !sure))
      return { status: "unknown", why: secrets.scrub(messageOf(error)) };
    return { ...failureOf(error), certain: sure, passing: error !== certain && passing(error) };
  }
  try {
    return { status: "done", output: withoutSecrets(toJson(output), opened) };
  } catch (error) {
    // It has happened, so it must not be reported as failed.
    return { status: "unknown", why: `Its output cannot be stored: ${messageOf(error)}`, final: true };
  }
}

function wanted({ retry }: Effect, error: unknown): boolean {
  try {
    return !(error instanceof DeclinedError) && retry?.when?.(error) === true;
  } catch {
    return false;
  }
}
