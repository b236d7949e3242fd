import { setMaxListeners } from "node:events";
import { type Clock, systemClock } from "../../host/clock.ts";
import { Watch } from "../strict/watch.ts";
import type { SimulatedCarrierOptions } from "./types.ts";

/** What all the calls of one carrier share. */
export class Exchange {
  readonly clock: Clock;
  readonly speed: number;
  readonly watch: Watch;
  readonly shutdown: AbortController = new AbortController();

  constructor({ clock = systemClock, speed = 1, deadlineMs }: SimulatedCarrierOptions) {
    if (!(speed > 0 && speed <= 1000))
      throw new RangeError(`speed must be above 0 and at most 1000. Got ${speed}.`);
    this.clock = clock;
    this.speed = speed;
    this.watch = new Watch(deadlineMs);
    // Each open socket and request listens, and a load test has hundreds.
    setMaxListeners(0, this.shutdown.signal);
  }
}
