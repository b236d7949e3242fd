import type { Clock } from "../host/clock.ts";
import type { CallEvent } from "./call-event.ts";
import type { Tether } from "./tether.ts";
import type { CallWatcher } from "./watcher.ts";

export type Delay = Extract<CallEvent, { type: "delay" }>;

export interface EndedTurn extends Pick<Delay, "via" | "pauseMs"> {
  at: number;
}

/** Times each turn from its end to the first sound of the answer. */
export class TurnDelay {
  readonly #tether: Tether;
  readonly #clock: Clock;
  readonly #watcher: CallWatcher | undefined;

  constructor(tether: Tether, clock: Clock, watcher: CallWatcher | undefined) {
    this.#tether = tether;
    this.#clock = clock;
    this.#watcher = watcher;
  }

  /** A turn that is still unanswered was only a pause in this one. */
  turnBegan(): void {
    this.#tether.atNextSound = undefined;
  }

  turnEnded({ at, ...how }: EndedTurn, correlationId: string): void {
    const turn = { correlationId, since: at };
    this.#watcher?.turnEnded(turn);
    this.#tether.atNextSound = () => {
      this.#tether.atNextSound = undefined;
      const delay: Delay = { type: "delay", ms: Math.round(this.#clock.now() - at), ...how };
      this.#tether.line.show?.(delay);
      this.#watcher?.answered(turn, delay);
    };
  }
}
