import { keypadQuestion } from "../core/keypad-help.ts";
import type { Cancel } from "../host/clock.ts";
import type { Parts } from "./parts.ts";

/** How long past its limit a call may run, so that the caller hears how a write ended. */
const OVERTIME_MS = 120_000;

/** The deadlines on waiting for a caller: for each answer, and for the whole call. */
export class Patience {
  readonly #parts: Pick<Parts, "floor" | "run" | "speaking" | "clock" | "wake">;
  #cancelLimit: Cancel;
  #cancelSilence: Cancel | undefined;
  #reprompts = 0;
  #callerHeardAt: number;
  #timeIsUp = false;

  constructor(parts: Pick<Parts, "floor" | "run" | "speaking" | "clock" | "wake">, startedAt: number) {
    const { clock, run, wake } = parts;
    this.#parts = parts;
    this.#callerHeardAt = clock.now();
    this.#cancelLimit = clock.after(startedAt + run.flow.limits.callMs - clock.now(), () => {
      this.#timeIsUp = true;
      this.#cancelLimit = clock.after(OVERTIME_MS, () => {
        this.#leave();
        wake();
      });
      wake();
    });
  }

  /** Before each move: ends a call whose time is up, unless it is ending or the caller awaits a result. */
  checkTime(): void {
    const { listens, view, question } = this.#parts.floor;
    if (this.#timeIsUp && listens && !view.working && (question.opened || !view.say)) this.#leave();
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
    this.watch(false);
    this.#cancelLimit();
  }

  #leave(): void {
    this.#parts.floor.leave(this.#parts.run.language.lines.tooLong, "time_limit");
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
