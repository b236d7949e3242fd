import { messageOf } from "../../core/errors.ts";
import { spentElsewhere } from "../../runtime/backlog.ts";
import type { Run } from "../../runtime/run.ts";

/** What one call may use up, whichever nodes it passes through. */
export interface CallLimits {
  /** In millionths of a dollar. */
  micros: number | undefined;
  steps: number;
}

/** Keeps count of what a call has cost, against its limit. */
export class Budget {
  readonly #run: Run;
  readonly #limit: number;
  readonly #joinedAt: number;
  readonly #onSpent: () => void;
  #own = 0;
  #elsewhere = 0;
  #warned = false;

  /** `joinedAt`: the step at which this process took the call. */
  constructor(run: Run, limit: number, joinedAt: number, onSpent: () => void) {
    this.#run = run;
    this.#limit = limit;
    this.#joinedAt = joinedAt;
    this.#onSpent = onSpent;
  }

  /** The voice model's work in this process. It counts at once, whether or not its row is ever stored. */
  spend(micros: number | null): void {
    if (micros === null && !this.#warned) {
      this.#warned = true;
      this.#warn("Some of a call's work has no price, and does not count towards MAX_CALL_COST.");
    }
    this.#own += micros ?? 0;
    this.#check();
  }

  /** Takes in what agents and earlier nodes have booked. */
  reread(): void {
    const reading = spentElsewhere(this.#run, this.#joinedAt).then(
      (micros) => {
        this.#elsewhere = Math.max(this.#elsewhere, micros);
        this.#check();
      },
      (error: unknown) => this.#warn("A call's stored cost could not be read.", messageOf(error)),
    );
    this.#run.services.track(reading);
  }

  #check(): void {
    if (this.#own + this.#elsewhere >= this.#limit) this.#onSpent();
  }

  #warn(message: string, error?: string): void {
    this.#run.services.log.warn({ runId: this.#run.id, error }, message);
  }
}
