import { type DataDefinition, flowOf } from "../../data/index.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DefinitionStore, type Publication, type Publishing } from "../../store/definition-store.ts";
import { documentOf, type LoadedRegistry } from "./built-versions.ts";
import { Checks, UnsoundError } from "./checks.ts";
import { refuseTakenName } from "./names.ts";

/** The one way by which a definition comes to take calls. */
export class Publisher {
  readonly #runtime: Runtime;
  readonly #registryOf: (name: string) => LoadedRegistry;
  readonly #checks: Checks;

  constructor(runtime: Runtime, registryOf: (name: string) => LoadedRegistry) {
    this.#runtime = runtime;
    this.#registryOf = registryOf;
    this.#checks = new Checks(runtime.services.clock);
  }

  async publish(
    definition: DataDefinition,
    by: string,
    when: Pick<Publishing, "only" | "over"> = {},
  ): Promise<Publication> {
    const { db, clock, log } = this.#runtime.services;
    const document = documentOf(definition);
    const { name } = document;
    const registry = this.#registryOf(name);
    // Only the author's own text can place a fault in their file.
    flowOf(definition, registry);
    await refuseTakenName(this.#runtime, name);
    const report = await this.#checks.run(document, registry);
    if (!report.sound)
      throw new UnsoundError(`${name} was not published: it is not shown to be sound.`, report);
    const publication = await new DefinitionStore(db).publish(document, { by, at: clock.now(), ...when });
    if (publication.changed) log.info({ flow: name, version: publication.version, by }, "Published.");
    return publication;
  }

  stop(): void {
    this.#checks.stop();
  }
}
