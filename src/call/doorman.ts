import type { Language } from "../core/language.ts";
import type { Clock } from "../host/clock.ts";
import { Recent } from "../host/recent.ts";
import type { CallDetails, Refusal } from "./carrier.ts";

const REMEMBERED = 10_000;
/** An overflow number that leads back here shows as one caller who keeps ringing. */
export const LOOP = { times: 3, withinMs: 30_000 };

/** Decides what a caller gets for whom there is no room. */
export class Doorman {
  readonly #overflow: string | undefined;
  readonly #clock: Clock;
  readonly #decided = new Recent<string, Refusal>(REMEMBERED);
  /** By caller id: when it was lately sent on. */
  readonly #sentOn = new Recent<string, number[]>(REMEMBERED);

  constructor(overflow: string | undefined, clock: Clock) {
    this.#overflow = overflow;
    this.#clock = clock;
  }

  /** A call that is asked about again, as by a webhook that repeats, gets the same and is not `fresh`. */
  decide(call: CallDetails, { locale, lines }: Language): { refusal: Refusal; fresh: boolean } {
    const key = `${call.carrier} ${call.callId}`;
    const known = this.#decided.get(key);
    const refusal = known ?? { text: lines.busy, locale, overflow: this.#sendOn(call) };
    this.#decided.set(key, refusal);
    return { refusal, fresh: !known };
  }

  #sendOn({ carrier, from, to }: CallDetails): string | undefined {
    if (!this.#overflow || carrier === "browser" || to === this.#overflow) return undefined;
    const now = this.#clock.now();
    const lately = (this.#sentOn.get(from) ?? []).filter((at) => now - at < LOOP.withinMs);
    if (lately.length >= LOOP.times) return undefined;
    this.#sentOn.set(from, [...lately, now]);
    return this.#overflow;
  }
}
