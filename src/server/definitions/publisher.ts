import { setImmediate } from "node:timers/promises";
import { checkFlow, type Report } from "../../check/check.ts";
import { reportText } from "../../check/report-text.ts";
import type { Flow } from "../../core/flow.ts";
import { type DataDefinition, flowOf, type Registry, readDefinition } from "../../data/index.ts";
import { Queue } from "../../host/queue.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DefinitionStore, type Publication, type Publishing } from "../../store/definition-store.ts";
import { documentOf } from "./built-versions.ts";
import { refuseTakenName } from "./names.ts";

/** For a check and its wait behind others. */
export const CHECK_LIMIT_MS = 60_000;
const MAX_CHECKS = 8;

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
}

/** The one way by which a definition comes to take calls. */
export class Publisher {
  readonly #runtime: Runtime;
  readonly #registryOf: (name: string) => Registry;
  readonly #checks = new Queue("The publisher", MAX_CHECKS);
  #stopped = false;

  constructor(runtime: Runtime, registryOf: (name: string) => Registry) {
    this.#runtime = runtime;
    this.#registryOf = registryOf;
  }

  async publish(definition: DataDefinition, by: string, only?: Publishing["only"]): Promise<Publication> {
    const { db, clock, log } = this.#runtime.services;
    const { name, json } = documentOf(definition);
    const registry = this.#registryOf(name);
    // The author's own text gives the better errors, but what is checked must be what nodes will read.
    flowOf(definition, registry);
    const flow = flowOf(readDefinition(json, `${name}.json`), registry);
    await refuseTakenName(this.#runtime, name);
    const report = await this.#check(flow);
    if (!report.sound)
      throw new UnsoundError(`${name} was not published: it is not shown to be sound.`, report);
    const publication = await new DefinitionStore(db).publish({ name, json }, { by, at: clock.now(), only });
    if (publication.changed) log.info({ flow: name, version: publication.version, by }, "Published.");
    return publication;
  }

  stop(): void {
    this.#stopped = true;
  }

  async #check(flow: Flow): Promise<Report> {
    const { clock } = this.#runtime.services;
    const [deadline, seconds] = [clock.now() + CHECK_LIMIT_MS, CHECK_LIMIT_MS / 1000];
    const busy = (why: string): Error => new PublisherBusyError(`${flow.name} was not published: ${why}`);
    let startedAt: number | undefined;
    const pause = async (): Promise<void> => {
      // Live calls' audio goes through this thread.
      await setImmediate();
      if (this.#stopped) throw busy("the server is stopping.");
      if (clock.now() < deadline) return;
      if (deadline - (startedAt ?? 0) < CHECK_LIMIT_MS / 2)
        throw busy("other checks took its time. Try again.");
      throw new UnsoundError(`${flow.name} was not published: its check took more than ${seconds} s.`);
    };
    return this.#checks
      .run(async () => {
        startedAt = clock.now();
        await pause();
        return checkFlow(flow, { pause });
      })
      .catch((error: unknown) => {
        throw startedAt === undefined ? busy(`${MAX_CHECKS} checks are waiting. Try again.`) : error;
      });
  }
}
