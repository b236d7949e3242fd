import type { CatalogFlow } from "../api/catalog.ts";
import type { Directory } from "../call/directory.ts";
import { FlowError } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { versionsTaken } from "../core/upgrade.ts";
import type { DataDefinition } from "../data/index.ts";
import type { Recovery } from "../runtime/recovery.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { DefinitionStore } from "../store/definition-store.ts";
import { migrate } from "../store/migrate.ts";
import { documentOf } from "./definitions/built-versions.ts";
import type { Follower } from "./definitions/follower.ts";
import { refuseStoredVersion } from "./definitions/names.ts";
import type { Publisher } from "./definitions/publisher.ts";

type Watch = NonNullable<CatalogFlow["watch"]>;

interface Node {
  runtime: Runtime;
  directory: Directory;
  recovery: Recovery;
  publisher: Publisher;
  follower: Follower;
  /** New calls get other code from now on. */
  changed(): void;
}

function refuseRenaming(name: string, edited: { name: string }): void {
  if (edited.name !== name)
    throw new FlowError(
      `Its name has changed to "${edited.name}". Put "${name}" back, or restart the server.`,
    );
}

/** Puts an edited flow in service for new calls. Each edit is taken whole, or rejected with the cause. */
export class Reloader {
  readonly #node: Node;
  readonly #watches = new Map<string, Watch>();

  constructor(node: Node) {
    this.#node = node;
  }

  watch(name: string, file: string): void {
    this.#watches.set(name, { file, reloadedAt: null, problem: null });
  }

  watchOf(name: string): Watch | null {
    return this.#watches.get(name) ?? null;
  }

  setProblem(name: string, problem: string | null): void {
    this.#note(name, { problem });
  }

  /** One call at a time for each name. */
  async takeCode(name: string, flow: Flow): Promise<void> {
    const { runtime, directory, recovery, changed } = this.#node;
    const { db } = runtime.services;
    refuseRenaming(name, flow);
    const family = [...flow.children, flow];
    for (const it of family) await refuseStoredVersion(db, it);
    await migrate(db, flow);
    for (const it of family) {
      // Runs of the versions before keep their jobs where they are.
      const versions = [...new Set([...(runtime.served.get(it.name) ?? []), ...versionsTaken(it)])];
      await runtime.makeQueues(it);
      await recovery.serve(it.name, versions);
    }
    for (const it of family) runtime.replace(it);
    directory.replace(flow);
    changed();
    this.#taken(name);
  }

  /** With `onlyOver`, nothing is published unless that is the document which new calls get. */
  async takeDefinition(name: string, definition: DataDefinition, onlyOver?: DataDefinition): Promise<void> {
    const { runtime, directory, publisher, follower } = this.#node;
    refuseRenaming(name, definition);
    const own =
      onlyOver && (await new DefinitionStore(runtime.services.db).publishedAs(documentOf(onlyOver)));
    if (onlyOver && own !== directory.named(name)?.version) {
      throw new FlowError(
        `Another ${name} has been published over the shipped one. To replace it: ringfence publish ${this.watchOf(name)?.file}`,
      );
    }
    await publisher.publish(definition, "serve");
    await follower.serving(name);
    this.#taken(name);
  }

  #taken(name: string): void {
    const reloadedAt = new Date(this.#node.runtime.services.clock.now()).toISOString();
    this.#note(name, { reloadedAt, problem: null });
  }

  #note(name: string, news: Partial<Watch>): void {
    const watch = this.#watches.get(name);
    if (watch) this.#watches.set(name, { ...watch, ...news });
  }
}
