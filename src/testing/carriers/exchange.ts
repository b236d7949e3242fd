import { setMaxListeners } from "node:events";
import { type Clock, systemClock } from "../../host/clock.ts";
import { keep } from "../strict/bounded.ts";
import { Watch } from "../strict/watch.ts";
import type { Ring } from "./ring.ts";
import type { Route, Webhook, WebhookReply } from "./route.ts";
import type { ConnectOptions, SimulatedCarrierOptions } from "./types.ts";

export const NOT_CONNECTED = "The simulation does not know where the server is. Call connectTo first.";

/** What all the calls of one carrier share. */
export class Exchange {
  readonly clock: Clock;
  readonly speed: number;
  readonly watch: Watch;
  readonly shutdown: AbortController = new AbortController();
  /** Where the webhooks of placed calls go. */
  address: ConnectOptions | undefined;
  readonly #rings: Ring[] = [];

  constructor({ clock = systemClock, speed = 1, deadlineMs }: SimulatedCarrierOptions) {
    if (!(speed > 0 && speed <= 1000))
      throw new RangeError(`speed must be above 0 and at most 1000. Got ${speed}.`);
    this.clock = clock;
    this.speed = speed;
    this.watch = new Watch(deadlineMs);
    // Each open socket and request listens, and a load test has hundreds.
    setMaxListeners(0, this.shutdown.signal);
  }

  post(route: Route, webhook: Webhook): Promise<WebhookReply> {
    return this.watch.within(this.#deliver(route, webhook), `a reply to the webhook at ${webhook.url}`);
  }

  addRing(ring: Ring): void {
    keep(this.#rings, ring);
    this.watch.changed();
  }

  async nextRing(): Promise<Ring> {
    // Taken inside the predicate, so that two waits never get the same leg.
    const taken: Ring[] = [];
    await this.watch.until(
      () => taken.length > 0 || taken.push(...this.#rings.splice(0, 1)) > 0,
      "the server to make a phone ring",
    );
    const ring = taken[0] as Ring;
    await ring.began;
    return ring;
  }

  async #deliver(route: Route, webhook: Webhook): Promise<WebhookReply> {
    const { count = 0, on = [] } = webhook.retries ?? {};
    for (let left = count; ; left--) {
      const again = (fault: string): boolean => left > 0 && (on.includes(fault) || on.includes("all"));
      try {
        const reply = await route.post(webhook, this.shutdown.signal);
        if (reply.status < 400 || !again(reply.status < 500 ? "4xx" : "5xx")) return reply;
      } catch (error) {
        if (!again(Object(error).code === "ECONNREFUSED" ? "ct" : "rt")) throw error;
      }
    }
  }
}
