import { readFileSync, realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { FlowError, messageOf } from "../core/errors.ts";
import type { DataDefinition } from "../data/index.ts";
import type { Cancel } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { type Stamps, watchFiles } from "../host/watch-files.ts";
import { documentOf, type LoadedRegistry } from "../server/definitions/built-versions.ts";
import type { DataListing } from "../server/definitions/listings.ts";
import type { RunningServer } from "../server/server.ts";
import type { Settings } from "../server/settings.ts";
import { addressOf, freshAddressOf, importCode, imports, isPackaged } from "./import-code.ts";
import { IMPORT_LIMIT_MS, tryImport } from "./import-trial.ts";
import { type FileListing, nameIn } from "./listing.ts";
import { flowIn, loadDefinition, shownPath } from "./load-flow.ts";

interface Source {
  files(): Stamps;
  /** Gives false if there was nothing new to take. */
  reload(signal: AbortSignal): Promise<boolean>;
}

/** A server that takes real calls, or shares its database, must not change its code as a deploy copies files. */
export function watchesByDefault({ twilio, telnyx, storage }: Settings): boolean {
  return !twilio && !telnyx && !storage.url;
}

function codeSource({ reloader, runtime }: RunningServer, name: string, file: string): Source {
  const { clock } = runtime.services;
  const shownAs = shownPath(file);
  let serving = addressOf(file);
  // A failed edit's files, in which it may be mended.
  const tried = new Map<string, string>();
  return {
    files: () => new Map([...imports.filesOf(serving), ...tried]),
    async reload(signal) {
      tried.clear();
      await tryImport(file, { shownAs, clock, signal, reached: (...it) => tried.set(...it) });
      const address = freshAddressOf(file, [...imports.filesOf(serving).keys(), ...tried.keys()]);
      const loading = importCode(file, shownAs, address);
      const loaded = await withDeadline(clock, IMPORT_LIMIT_MS, `Loading ${shownAs}`, loading);
      signal.throwIfAborted();
      await reloader.takeCode(name, flowIn(loaded, shownAs));
      serving = address;
      return true;
    },
  };
}

function textsOf(files: Stamps): (string | undefined)[] {
  return [...files.keys()].map((file) => {
    try {
      return readFileSync(file, "utf8");
    } catch {
      return undefined;
    }
  });
}

function dataSource(server: RunningServer, listing: DataListing, file: string): Source {
  const { name, registry, standIn } = listing;
  const registryFiles = filesOfRegistry(registry);
  const registryTexts = textsOf(registryFiles);
  let held = listing.definition as DataDefinition;
  return {
    // No stamp matches, so an edit that was made while the server started is found too.
    files: () => new Map([[file, ""], ...registryFiles]),
    async reload(signal) {
      if (!isDeepStrictEqual(textsOf(registryFiles), registryTexts))
        throw new FlowError(
          `The registry ${shownPath(registry.file ?? "")} has changed. Restart to load it.`,
        );
      const { definition = held } = (await loadDefinition(file, registry)) ?? {};
      // Otherwise a mere save would undo what has been published since.
      if (documentOf(definition).json === documentOf(held).json) return false;
      signal.throwIfAborted();
      await server.reloader.takeDefinition(name, definition, standIn ? held : undefined);
      held = definition;
      return true;
    },
  };
}

function filesOfRegistry({ file }: LoadedRegistry): Stamps {
  return file && !isPackaged(realpathSync(file)) ? imports.filesOf(addressOf(file)) : new Map();
}

function watchSource(server: RunningServer, name: string, file: string, source: Source): Cancel {
  const { reloader, directory, runtime } = server;
  reloader.watch(name, shownPath(file));
  return watchFiles(runtime.services.clock, source.files, async (signal) => {
    try {
      if (await source.reload(signal))
        console.log(
          `Reloaded ${name}. New calls get version ${directory.named(name)?.version} as it is now.`,
        );
      reloader.setProblem(name, null);
    } catch (error) {
      // A later save is on its way, or the server is stopping.
      if (signal.aborted) return;
      reloader.setProblem(name, messageOf(error));
      console.error(`${name} was not reloaded, and calls get it as it was. ${messageOf(error)}`);
    }
  });
}

/** Reloads each flow when its file, or a local file that it imports, is edited. */
export function watchFlows(server: RunningServer, listings: readonly FileListing[]): Cancel {
  const byName = new Map(listings.map((it) => [nameIn(it), it]));
  const stops = [...byName].flatMap(([name, listing]) => {
    const { file } = listing;
    if (!file || isPackaged(realpathSync(file))) return [];
    const source = "flow" in listing ? codeSource(server, name, file) : dataSource(server, listing, file);
    return watchSource(server, name, file, source);
  });
  return () => {
    for (const stop of stops) stop();
  };
}
