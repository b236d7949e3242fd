import type { CatalogFlow } from "../../api/catalog.ts";
import type { Directory } from "../../call/directory.ts";
import { FlowError, messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { type Cancel, systemClock } from "../../host/clock.ts";
import { within } from "../../host/deadline.ts";
import { oneAtATime } from "../../host/one-at-a-time.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DEFINITIONS_CHANNEL, DefinitionStore } from "../../store/definition-store.ts";
import { type BuiltVersions, kindOf } from "./built-versions.ts";

/** The most recently published. Any other can still be called by its name. */
const MAX_SHOWN = 200;
/** On the real clock. It matters only when a notice has been lost. */
const FRESH_MS = 10_000;
const READ_MS = 2_000;

export type FlowSummary = Pick<CatalogFlow, "name" | "title" | "version" | "demo" | "kind" | "calls">;

export function summaryOf(flow: Flow): FlowSummary {
  const { name, title, version, demo, calls } = flow;
  return { name, title, version, demo, calls, kind: kindOf(flow) };
}

/** The published flows that this server was not started with. Only the console can call them here. */
export class UnlistedFlows {
  readonly #runtime: Runtime;
  readonly #directory: Directory;
  readonly #built: BuiltVersions;
  readonly #store: DefinitionStore;
  readonly #read = oneAtATime(() => this.#readAll());
  /** By name and version. Null for one that does not load here. */
  #summaries = new Map<string, FlowSummary | null>();
  #reading = Promise.resolve();
  #staleAt = 0;

  constructor(runtime: Runtime, directory: Directory, built: BuiltVersions) {
    this.#runtime = runtime;
    this.#directory = directory;
    this.#built = built;
    this.#store = new DefinitionStore(runtime.services.db.reserved(READ_MS));
  }

  listen(): Promise<Cancel> {
    const changed = (): void => this.changed();
    return this.#runtime.services.db.listen(DEFINITIONS_CHANNEL, { message: changed, gap: changed });
  }

  /** Something has been published. */
  changed(): void {
    this.#staleAt = 0;
  }

  /** Those that load here, by name. With the database away, as they were last read. */
  async list(): Promise<FlowSummary[]> {
    if (systemClock.now() >= this.#staleAt) {
      this.#staleAt = systemClock.now() + FRESH_MS;
      this.#reading = within(systemClock, READ_MS, this.#read());
    }
    await this.#reading;
    return [...this.#summaries.values()].filter((it) => it !== null);
  }

  /** Rejects with a `FlowError` if it does not load here. */
  async newest(name: string): Promise<Flow | undefined> {
    const [version] = await this.#store.published(name, 1);
    return version === undefined ? undefined : this.#runtime.flowFor(name, version);
  }

  /** The newest, with its tables made. */
  async forCall(name: string): Promise<Flow | undefined> {
    const flow = await this.newest(name);
    if (flow) await this.#built.prepare(flow);
    return flow;
  }

  async #readAll(): Promise<void> {
    const listed = this.#directory.flows.map(({ name }) => name);
    const summaries = new Map<string, FlowSummary | null>();
    try {
      for (const { name, version } of await this.#store.newestOfEach(listed, MAX_SHOWN)) {
        const known = this.#summaries.get(`${name} ${version}`);
        summaries.set(`${name} ${version}`, known === undefined ? await this.#load(name, version) : known);
      }
      this.#summaries = summaries;
    } catch (error) {
      this.#runtime.services.log.warn({ error: messageOf(error) }, "Could not list the published flows.");
    }
  }

  async #load(name: string, version: number): Promise<FlowSummary | null> {
    const flow = await this.#built.version(name, version).catch((error: unknown) => {
      if (!(error instanceof FlowError)) throw error;
      const fields = { flow: name, version, error: error.message };
      this.#runtime.services.log.info(
        fields,
        "A published flow does not load here, so the console lacks it.",
      );
    });
    return flow ? summaryOf(flow) : null;
  }
}
