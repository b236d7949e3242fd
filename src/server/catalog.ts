import { randomUUID } from "node:crypto";
import type { CatalogFlow } from "../api/catalog.ts";
import type { Directory } from "../call/directory.ts";
import { FlowError } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { takesNoCalls } from "../core/no-call.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { summaryOf, type UnlistedFlows } from "./definitions/unlisted-flows.ts";
import type { Reloader } from "./reloader.ts";
import { refuse } from "./run-requests.ts";

export interface CatalogSources {
  directory: Directory;
  unlisted: UnlistedFlows;
  runtime: Runtime;
  reloader: Reloader;
}

function unlessFaulty<T>(name: string, finding: Promise<T>): Promise<T> {
  return finding.catch((error: unknown) => {
    if (!(error instanceof FlowError)) throw error;
    const mend = "Start the server with its effects and look-ups as --registry FILE.";
    return refuse(409, `${name} does not load on this server. ${error.message}\n  ${mend}`);
  });
}

/** The flows that the console can call. */
export class FlowCatalog {
  readonly #sources: CatalogSources;
  readonly #revisions = new WeakMap<Flow, string>();

  constructor(sources: CatalogSources) {
    this.#sources = sources;
  }

  get first(): Flow {
    return this.#sources.directory.first;
  }

  async list(): Promise<CatalogFlow[]> {
    const { unlisted } = this.#sources;
    const others = (await unlisted.list()).map((it) => ({ ...it, revision: `${it.version}`, watch: null }));
    return [...this.#listed().map((flow) => this.#entryOf(flow)), ...others];
  }

  async newest(name: string): Promise<Flow> {
    const { unlisted } = this.#sources;
    return this.#named(name) ?? (await unlessFaulty(name, unlisted.newest(name))) ?? this.#unknown(name);
  }

  /** Refuses unless a call to it could start now. */
  async expectCallable(name: string): Promise<void> {
    const { unlisted } = this.#sources;
    const flow =
      this.#named(name) ?? (await unlessFaulty(name, unlisted.forCall(name))) ?? (await this.#unknown(name));
    if (!flow.calls) refuse(409, takesNoCalls(name));
  }

  async version(name: string, version: number): Promise<Flow> {
    const found = await unlessFaulty(name, this.#sources.runtime.flowFor(name, version));
    if (found?.version === version) return found;
    const newest = await this.newest(name);
    return refuse(
      404,
      `${name} version ${version} is not at hand. This server has version ${newest.version}.`,
    );
  }

  #listed(): Flow[] {
    const { flows } = this.#sources.directory;
    const all = [...flows, ...flows.flatMap(({ children }) => children)];
    return all.filter(({ name }, at) => all.findIndex((it) => it.name === name) === at);
  }

  #named(name: string): Flow | undefined {
    return this.#listed().find((it) => it.name === name);
  }

  async #unknown(name: string): Promise<never> {
    const names = (await this.list()).map((it) => it.name).join(", ");
    return refuse(404, `There is no flow "${name}" here. This server has: ${names}.`);
  }

  #entryOf(flow: Flow): CatalogFlow {
    const summary = summaryOf(flow);
    // A stored version never changes, whereas code can under one number.
    const revision =
      summary.kind === "code" ? (this.#revisions.get(flow) ?? randomUUID()) : `${flow.version}`;
    this.#revisions.set(flow, revision);
    return { ...summary, revision, watch: this.#sources.reloader.watchOf(flow.name) };
  }
}
