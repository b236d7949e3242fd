import pg from "pg";
import { DatabaseAwayError } from "./database.ts";

/** How often a connection that is kept at hand goes back, so that the pool can close those that idle. */
export const KEEP_MS = 5_000;

/** A pool that keeps the last connection at hand, as fetching one sets two timers and waits for a tick. */
export class Pool {
  readonly #pool: pg.Pool;
  readonly #lost = new WeakSet<pg.PoolClient>();
  #atHand: pg.PoolClient | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(config: pg.PoolConfig) {
    // A lost connection is also an event, which ends the process if nothing listens. Queries report it anyway.
    this.#pool = new pg.Pool(config)
      .on("error", () => {})
      .on("connect", (client) =>
        client.on("error", () => {
          this.#lost.add(client);
          if (client === this.#atHand) this.#giveBack();
        }),
      );
  }

  takeAtHand(): pg.PoolClient | undefined {
    const client = this.#atHand;
    this.#atHand = undefined;
    return client;
  }

  connect(): Promise<pg.PoolClient> {
    return this.#pool
      .connect()
      .catch((error: unknown) => Promise.reject(new DatabaseAwayError(error, false)));
  }

  release(client: pg.PoolClient, broken: boolean): void {
    const unusable = broken || this.#lost.has(client);
    if (unusable || this.#atHand || this.#pool.waitingCount > 0 || this.#pool.ending) {
      client.release(unusable);
      return;
    }
    this.#atHand = client;
    this.#timer ??= setTimeout(() => this.#giveBack(), KEEP_MS).unref();
  }

  end(): Promise<void> {
    this.#giveBack();
    return this.#pool.end();
  }

  #giveBack(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const client = this.takeAtHand();
    client?.release(this.#lost.has(client));
  }
}
