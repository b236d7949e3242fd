import { setImmediate } from "node:timers/promises";
import { checkFlow, type Report } from "../../check/check.ts";
import { reportText } from "../../check/report-text.ts";
import type { Progress } from "../../check/search.ts";
import { flowOf, readDefinition } from "../../data/index.ts";
import type { Clock } from "../../host/clock.ts";
import { Queue } from "../../host/queue.ts";
import type { Document } from "../../store/definition-store.ts";
import type { LoadedRegistry } from "./built-versions.ts";
import { checkApart } from "./check-apart.ts";

/** For a check and its wait behind others. */
export const CHECK_LIMIT_MS = 60_000;
const MAX_CHECKS = 8;
/** In configurations and steps together. Most searches end below it, sooner than a process would start. */
const SMALL_SEARCH = 10_000;
const TOO_LARGE = Symbol("too large for this thread");

/** The check found a fault, or did not end. One that ran out of time has no report. */
export class UnsoundError extends Error {
  override name = "UnsoundError";
  readonly report: Report | undefined;

  constructor(message: string, report?: Report) {
    super(report ? `${message}\n\n${reportText(report)}` : message);
    this.report = report;
  }
}

/** Nothing is known against the definition, and it can be sent again. */
export class PublisherBusyError extends Error {
  override name = "PublisherBusyError";

  constructor(flow: string, why: string) {
    super(`${flow} was not published: ${why}`);
  }
}

async function reportOn(document: Document, registry: LoadedRegistry, signal: AbortSignal): Promise<Report> {
  const { name, json } = document;
  const pause = async ({ configurations, steps }: Progress): Promise<void> => {
    // Live calls' audio goes through this thread.
    await setImmediate();
    signal.throwIfAborted();
    if (configurations + steps > SMALL_SEARCH) throw TOO_LARGE;
  };
  signal.throwIfAborted();
  try {
    return await checkFlow(flowOf(readDefinition(json, `${name}.json`), registry), { pause });
  } catch (error) {
    if (error !== TOO_LARGE) throw error;
  }
  const answer = await checkApart({ ...document, registryFile: registry.file }, signal);
  if ("report" in answer) return answer.report;
  throw new UnsoundError(`${name} was not published: its check did not end. ${answer.fault}`);
}

/** A server's checks, one at a time. Each is of the stored text, which is what nodes will read. */
export class Checks {
  readonly #clock: Clock;
  readonly #queue = new Queue("The publisher", MAX_CHECKS);
  readonly #stopping = new AbortController();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async run(document: Document, registry: LoadedRegistry): Promise<Report> {
    const [clock, { name }, late] = [this.#clock, document, new AbortController()];
    let startedAt: number | undefined;
    const cancel = clock.after(CHECK_LIMIT_MS, () =>
      late.abort(
        clock.now() - (startedAt ?? Infinity) < CHECK_LIMIT_MS / 2
          ? new PublisherBusyError(name, "other checks took its time. Try again.")
          : new UnsoundError(
              `${name} was not published: its check took more than ${CHECK_LIMIT_MS / 1000} s.`,
            ),
      ),
    );
    try {
      return await this.#queue.run(() => {
        startedAt = clock.now();
        return reportOn(document, registry, AbortSignal.any([late.signal, this.#stopping.signal]));
      });
    } catch (error) {
      if (this.#stopping.signal.aborted) throw new PublisherBusyError(name, "the server is stopping.");
      if (startedAt !== undefined) throw error;
      throw new PublisherBusyError(name, `${MAX_CHECKS} checks are waiting. Try again.`);
    } finally {
      cancel();
    }
  }

  stop(): void {
    this.#stopping.abort();
  }
}
