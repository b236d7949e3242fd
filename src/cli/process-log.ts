import { messageOf } from "../core/errors.ts";
import type { Log } from "../host/log.ts";
import { whereThrown } from "../host/where-thrown.ts";

/** What Node would print of these is not JSON, and an error of a flow's may quote a caller. */
export function logProcessEvents(log: Log, withText: boolean): void {
  const fieldsOf = (error: unknown): object => ({
    ...(withText && { error: messageOf(error) }),
    thrown: whereThrown(error),
  });
  process.removeAllListeners("unhandledRejection");
  process.on("unhandledRejection", (error) =>
    log.error(fieldsOf(error), "A promise was rejected and not awaited."),
  );
  process.on("uncaughtException", (error) => {
    log.error(fieldsOf(error), "An error was not caught, so the server stops.");
    process.exit(1);
  });
  // With --no-warnings there is none.
  if (process.listenerCount("warning") === 0) return;
  process.removeAllListeners("warning");
  process.on("warning", ({ name, message }) => log.warn({ name, error: message }, "Node has a warning."));
}
