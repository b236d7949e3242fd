import pg from "pg";
import { type Cancel, systemClock } from "../host/clock.ts";
import type { Subscriber } from "./database.ts";

const RECONNECT_MS = 500;
/** A connection that only listens would never notice that its far end has vanished. */
const PING_MS = 10_000;

/** Listens on a connection of its own, and opens another whenever that is lost. Resolves after the first try. */
export async function listenOn(
  config: pg.ClientConfig,
  channel: string,
  subscriber: Subscriber,
): Promise<Cancel> {
  let client: pg.Client | undefined;
  let cancelWait: Cancel = () => {};

  async function connect(again: boolean): Promise<void> {
    const own = new pg.Client({ ...config, query_timeout: PING_MS });
    client = own;
    const lost = (): void => {
      if (client !== own) return;
      hangUp();
      cancelWait = systemClock.after(RECONNECT_MS, () => void connect(true));
    };
    const ping = (): void => {
      if (client === own) cancelWait = systemClock.after(PING_MS, () => own.query("select").then(ping, lost));
    };
    own.on("error", lost).on("notification", ({ payload }) => subscriber.message(payload ?? ""));
    try {
      await own.connect();
      await own.query(`listen ${own.escapeIdentifier(channel)}`);
    } catch {
      return lost();
    }
    ping();
    if (again && client === own) subscriber.gap();
  }

  function hangUp(): void {
    cancelWait();
    void client?.end().catch(() => {});
    client = undefined;
  }

  await connect(false);
  return hangUp;
}
