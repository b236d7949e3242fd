import type { FlowDatabase, Queryable } from "./definition.ts";
import type { ModelAccount } from "./text-model.ts";
import type { Secret } from "./values/secret.ts";

export interface EffectScope {
  /** Unique to this invocation, and the same in each attempt. Store it with the write, so that a repeat does nothing. */
  key: string;
  /** Counts from 1. */
  attempt: number;
  /** When this attempt began, in milliseconds since the Unix epoch. */
  now: number;
  db: FlowDatabase;
  /**
   * For an effect that writes to this database alone. `work` runs in a transaction, and whatever it returns or
   * throws is stored under `key` with its writes. Any later attempt gets that, and writes nothing.
   */
  once<T>(work: (tx: Queryable) => Promise<T>): Promise<T>;
  /** Aborted when the state is left or the time limit passes. */
  signal: AbortSignal;
  open(secret: Secret): string;
  /** Given only to an agent. */
  account?: ModelAccount | undefined;
}

export interface RetryPolicy {
  /** In all, the first included. With 1 the effect never runs twice. Defaults to 5. */
  attempts: number;
  /** Before the second attempt, and doubled before each later one. Defaults to 1 s. */
  delayMs: number;
  /** Defaults to 60 s. */
  maxDelayMs: number;
  /** Which failures are worth another attempt. An unknown outcome always is, and a `DeclinedError` never. */
  when?: (error: unknown) => boolean;
}

export type EffectFunction<TInput, TOutput> = (
  input: TInput,
  scope: EffectScope,
) => Promise<TOutput> | TOutput;

/**
 * One example of each kind of result, by name, for `ringfence check` and for scenarios. A function gets the
 * input. A failure needs none: that is always tried.
 */
export type Outcomes<TInput, TOutput> = Record<string, TOutput | ((input: TInput) => TOutput)>;

export interface Effect<TInput = never, TOutput = unknown> {
  run(input: TInput, scope: EffectScope): Promise<TOutput> | TOutput;
  timeoutMs: number;
  retry?: Partial<RetryPolicy>;
  readOnly?: boolean;
  outcomes?: Outcomes<never, unknown>;
  /** It is a look-up for offers. It cannot write, so there is never any doubt over what it has done. */
  looksUp?: true;
  /** It asks a text model and changes nothing, so its outcome is never in doubt either. */
  asks?: "default_model" | "own_model";
  /** It is a planner: while it is open, it may send any action that is offered. */
  picks?: true;
  /** Why it would refuse this input, if it would. `ringfence check` reports that. */
  inputProblem?(input: unknown): string | undefined;
}

export interface EffectOptions {
  /** For each attempt. Defaults to 30 s. */
  timeoutMs?: number;
  retry?: Partial<RetryPolicy>;
  /** It changes nothing, so its state may be left before its result is in. Postgres refuses writes through its `db`. */
  readOnly?: boolean;
}

/**
 * I/O that a state invokes by name. Its output reaches `onDone` as JSON, and what it throws reaches `onError`.
 * If it is not known whether it happened, it is run again with the same `key`.
 *
 * @example
 * const book = effect((slot: { id: string }, { once }) =>
 *   once((tx) => tx.query("insert into bookings values ($1)", [slot.id])));
 */
export function effect<TInput, TOutput>(
  run: EffectFunction<TInput, TOutput>,
  { timeoutMs = 30_000, ...rest }: EffectOptions & { outcomes?: NoInfer<Outcomes<TInput, TOutput>> } = {},
): Effect<TInput, TOutput> {
  return { ...rest, run, timeoutMs };
}

export function policyOf({ retry = {} }: Effect): RetryPolicy {
  const { attempts = 5, delayMs = 1_000, maxDelayMs = 60_000, when } = retry;
  return { attempts, delayMs, maxDelayMs, when };
}

/**
 * Thrown by an effect that is sure that nothing was done under its key, in this attempt or any other.
 * `onError` gets it with its class, so a flow can tell a message that was written for the caller from any other.
 *
 * @example if (reply.status === 402) throw new DeclinedError("Your card was declined.");
 */
export class DeclinedError extends Error {
  override name = "DeclinedError";
}

/**
 * Thrown by an effect that cannot tell whether it happened. It is run again under its key.
 *
 * @example if (reply.status >= 500) throw new UnknownOutcomeError(`The bank answered ${reply.status}.`);
 */
export class UnknownOutcomeError extends Error {
  override name = "UnknownOutcomeError";
}

/** Nothing was done, and another attempt may fare better, but not within `waitMs`. */
export class TryLaterError extends Error {
  override name = "TryLaterError";
  readonly waitMs: number;

  constructor(message: string, waitMs = 0) {
    super(message);
    this.waitMs = waitMs;
  }
}
