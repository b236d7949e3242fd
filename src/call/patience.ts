import { keypadQuestion } from "../core/keypad-help.ts";
import type { Cancel } from "../host/clock.ts";
import type { JournalEntry } from "../runtime/run.ts";
import type { Parts } from "./parts.ts";

/** How long past its limit a call may run, so that the caller hears how a write ended. */
export const OVERTIME_MS = 120_000;

type Limit = "time_limit" | "cost_limit" | "step_limit";

/** The deadlines on waiting for a caller: for each answer, and for the whole call. */
export class Patience {
  readonly #parts: Pick<Parts, "floor" | "run" | "speaking" | "clock" | "wake">;
  #cancelLimit: Cancel;
  #cancelSilence: Cancel | undefined;
  #reprompts = 0;
  #callerHeardAt: number;
  #reached: Limit | undefined;
  /** An effect has ended, and the words that follow it have yet to be queued. */
  #owesOutcome = false;
  #closed = false;

  constructor(parts: Pick<Parts, "floor" | "run" | "speaking" | "clock" | "wake">, startedAt: number) {
    const { clock, run } = parts;
    this.#parts = parts;
    this.#callerHeardAt = clock.now();
    this.#cancelLimit = clock.after(startedAt + run.flow.limits.callMs - clock.now(), () =>
      this.reached("time_limit"),
    );
  }

  reached(limit: Limit): void {
    const { clock, wake } = this.#parts;
    if (this.#reached || this.#closed) return;
    this.#reached = limit;
    this.#cancelLimit();
    this.#cancelLimit = clock.after(OVERTIME_MS, () => {
      this.#leave(limit);
      wake();
    });
    wake();
  }

  /** An outcome that has lines of its own is queued already. */
  stepped({ input, commands }: JournalEntry): void {
    if (input.kind === "effect") this.#owesOutcome = !commands.some(({ kind }) => kind === "say");
  }

  /** Before each move: ends a call that has reached a limit, unless it is ending or the caller awaits a result. */
  checkLimits(): void {
    const { listens, view, question, owesResult } = this.#parts.floor;
    if (question.opened && !owesResult && question.reading?.complete !== false) this.#owesOutcome = false;
    const untold = view.working || this.#owesOutcome || (view.say && !question.opened);
    if (this.#reached && listens && !untold) this.#leave(this.#reached);
  }

  /** `waiting`: it is the caller's turn, and the line is quiet. */
  watch(waiting: boolean): void {
    const { clock, run, floor, speaking } = this.#parts;
    if (waiting) {
      // From the last sound, so that neither a late mark nor a renewal of the model adds to the wait.
      const quietMs = Math.max(0, clock.now() - Math.max(speaking.playback.runsOutAt, this.#callerHeardAt));
      // Nobody will answer a message on a voicemail.
      const ms = floor.answeredBy === "voicemail" ? 0 : run.flow.limits.silenceMs - quietMs;
      this.#cancelSilence ??= clock.after(ms, () => this.#silent());
    } else {
      this.#cancelSilence?.();
      this.#cancelSilence = undefined;
    }
  }

  callerSpoke(): void {
    this.#reprompts = 0;
    this.callerPaused();
  }

  callerPaused(): void {
    this.#callerHeardAt = this.#parts.clock.now();
  }

  close(): void {
    this.#closed = true;
    this.watch(false);
    this.#cancelLimit();
  }

  #leave(limit: Limit): void {
    const { tooLong, atLimit } = this.#parts.run.language.lines;
    this.#parts.floor.leave(limit === "time_limit" ? tooLong : atLimit, limit);
  }

  #silent(): void {
    const { floor, run, wake } = this.#parts;
    const { lines } = run.language;
    if (floor.answeredBy === "voicemail") {
      floor.leave("", "voicemail");
    } else if (++this.#reprompts > run.flow.limits.reprompts) {
      floor.leave(lines.nobodyThere, "silence");
    } else {
      floor.queueLine(lines.stillThere);
      const { walk } = floor.question;
      if (walk.action) floor.queueLine(keypadQuestion(floor.view, walk));
      else floor.askAgain();
    }
    wake();
  }
}
