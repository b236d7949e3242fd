import type { Log } from "../host/log.ts";
import { whereThrown } from "../server/monitoring/server-log.ts";

/** What Node would print of these is not JSON, and an error of a flow's may quote a caller. */
export function logProcessEvents(log: Log): void {
  process.removeAllListeners("unhandledRejection");
  process.on("unhandledRejection", (error) =>
    log.error(whereThrown(error), "A promise was rejected and not awaited."),
  );
  process.on("uncaughtException", (error) => {
    log.error(whereThrown(error), "An error was not caught, so the server stops.");
    process.exit(1);
  });
  // With --no-warnings there is none.
  if (process.listenerCount("warning") === 0) return;
  process.removeAllListeners("warning");
  process.on("warning", ({ name, message }) => log.warn({ name, error: message }, "Node has a warning."));
}
