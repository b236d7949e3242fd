import type { Press } from "../agents/charter/press.ts";
import { DeclinedError } from "../core/effect.ts";
import { FlowError } from "../core/errors.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { documentOf, type LoadedRegistry } from "../server/definitions/built-versions.ts";
import { Checks, UnsoundError } from "../server/definitions/checks.ts";
import { NameTakenError, refuseTakenName } from "../server/definitions/names.ts";
import { Publisher } from "../server/definitions/publisher.ts";
import { DefinitionStore } from "../store/definition-store.ts";
import { isShipped } from "./shipped-flow.ts";

/** The checks and the publisher of `ringfence publish`, for names that nothing else has. */
export function openPress(runtime: Runtime, registry: LoadedRegistry): Press & Disposable {
  const { db, clock } = runtime.services;
  const store = new DefinitionStore(db);
  const checks = new Checks(clock);
  const publisher = new Publisher(runtime, () => registry);
  return {
    registry,
    async whyTaken(name) {
      if (isShipped(name)) return `"${name}" is a shipped flow. Choose another name.`;
      if ((await store.published(name, 1)).length > 0)
        return `"${name}" is published already, and is never replaced from here. Choose another name.`;
      try {
        await refuseTakenName(runtime, name, true);
        return undefined;
      } catch (error) {
        if (error instanceof NameTakenError) return error.message;
        throw error;
      }
    },
    check: (definition) =>
      checks.run(documentOf(definition), registry).catch((error: unknown) => {
        if (error instanceof UnsoundError) return error.message;
        throw error;
      }),
    async publish(definition, by) {
      const published = (): Promise<number | undefined> => store.publishedAs(documentOf(definition));
      if ((await published()) === undefined) {
        await publisher.publish(definition, by, { only: "first" }).catch((error: unknown) => {
          const refused = [UnsoundError, NameTakenError, FlowError].some((kind) => error instanceof kind);
          throw refused ? new DeclinedError(Object(error).message) : error;
        });
      }
      const version = await published();
      if (version !== undefined) return version;
      throw new DeclinedError(
        `Another flow has been published as ${definition.name} since this one was checked, and is left as it is.`,
      );
    },
    [Symbol.dispose]() {
      checks.stop();
      publisher.stop();
    },
  };
}
