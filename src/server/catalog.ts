import { randomUUID } from "node:crypto";
import type { CatalogFlow } from "../api/catalog.ts";
import type { Directory } from "../call/directory.ts";
import type { Flow } from "../core/flow.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { kindOf } from "./definitions/built-versions.ts";
import { refuse } from "./run-requests.ts";

export interface CatalogSources {
  directory: Directory;
  runtime: Runtime;
}

/** The flows that the console can call. */
export class FlowCatalog {
  readonly #sources: CatalogSources;
  readonly #revisions = new WeakMap<Flow, string>();

  constructor(sources: CatalogSources) {
    this.#sources = sources;
  }

  get first(): Flow {
    return this.#sources.directory.flows[0];
  }

  async list(): Promise<CatalogFlow[]> {
    return this.#sources.directory.flows.map((flow) => this.#entryOf(flow));
  }

  /** The one that a new call gets. */
  async newest(name: string): Promise<Flow> {
    const flow = this.#sources.directory.named(name);
    if (flow) return flow;
    const names = (await this.list()).map((it) => it.name).join(", ");
    return refuse(404, `There is no flow "${name}" here. This server has: ${names}.`);
  }

  async version(name: string, version: number): Promise<Flow> {
    const found = await this.#sources.runtime.flowFor(name, version);
    if (found?.version === version) return found;
    const newest = await this.newest(name);
    return refuse(
      404,
      `${name} version ${version} is not at hand. This server has version ${newest.version}.`,
    );
  }

  #entryOf(flow: Flow): CatalogFlow {
    const { name, title, version, demo } = flow;
    const kind = kindOf(flow);
    // A stored version never changes, whereas code can under one number.
    const revision = kind === "code" ? (this.#revisions.get(flow) ?? randomUUID()) : String(version);
    this.#revisions.set(flow, revision);
    return { name, title, version, demo, kind, revision, watch: null };
  }
}
