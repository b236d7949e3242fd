import { Alarm } from "../../host/alarm.ts";
import type { Cancel, Clock } from "../../host/clock.ts";

/** Voice detection has ended a turn by now, unless the state allows a longer pause. A probe is harmless then. */
const QUIET_MS = 1_000;
/** With the quiet before it, this leaves time to speak within 3 s of the caller's last word. */
const ANSWER_MS = 1_500;

/**
 * Notices a service that has fallen silent while it is the caller's turn, when no request is open to time out.
 * A sound that ends no turn may only be noise, so the service is first asked for a sign of life.
 */
export class Pulse {
  readonly #quiet: Alarm;
  #cancelDeadline: Cancel | undefined;

  constructor(clock: Clock, probe: () => void, onDead: () => void) {
    this.#quiet = new Alarm(clock, () => {
      this.#cancelDeadline ??= clock.after(ANSWER_MS, onDead);
      probe();
    });
  }

  /** A loud frame has been sent. */
  sounded(): void {
    this.#quiet.set(QUIET_MS);
  }

  /** Any event at all has come. */
  beat(): void {
    this.#cancelDeadline?.();
    this.#cancelDeadline = undefined;
  }

  /** The caller's turn has ended, or the session has. */
  rest(): void {
    this.#quiet.clear();
    this.beat();
  }
}
