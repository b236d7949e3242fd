import { mulawMagnitude } from "../../audio/g711.ts";
import type { Cancel, Clock } from "../../host/clock.ts";

/** Voice detection has ended a turn by now, unless the state allows a longer pause. A probe is harmless then. */
const QUIET_MS = 1_000;
/** With the quiet before it, this leaves time to speak within 3 s of the caller's last word. */
const ANSWER_MS = 1_500;
/** A μ-law magnitude of about -30 dBFS. */
const LOUD = 0x30;

/**
 * Notices a service that has fallen silent while it is the caller's turn, when no request is open to time out.
 * A sound that ends no turn may only be noise, so the service is first asked for a sign of life.
 */
export class Pulse {
  readonly #clock: Clock;
  readonly #probe: () => void;
  readonly #onDead: () => void;
  #cancelProbe: Cancel | undefined;
  #cancelDeadline: Cancel | undefined;

  constructor(clock: Clock, probe: () => void, onDead: () => void) {
    this.#clock = clock;
    this.#probe = probe;
    this.#onDead = onDead;
  }

  sent(audio: Uint8Array): void {
    if (!audio.some((byte) => mulawMagnitude(byte) >= LOUD)) return;
    this.#cancelProbe?.();
    this.#cancelProbe = this.#clock.after(QUIET_MS, () => {
      this.#cancelDeadline ??= this.#clock.after(ANSWER_MS, this.#onDead);
      this.#probe();
    });
  }

  /** Any event at all has come. */
  beat(): void {
    this.#cancelDeadline?.();
    this.#cancelDeadline = undefined;
  }

  /** The caller's turn has ended, or the session has. */
  rest(): void {
    this.#cancelProbe?.();
    this.beat();
  }
}
