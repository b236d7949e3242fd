import type { Listing } from "../call/directory.ts";
import type { Flow } from "../core/flow.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import type { Database } from "../store/database.ts";
import type { Storage } from "../store/open-database.ts";
import type { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import type { LoadedRegistry } from "./definitions/built-versions.ts";
import type { DataListing } from "./definitions/listings.ts";
import type { Settings } from "./settings.ts";

export interface ServerOptions {
  flow: Flow | readonly (Listing | DataListing)[];
  /** For a published definition that is not among `flow`: to check it, and for calls to it from the console. */
  registry?: LoadedRegistry | undefined;
  settings: Settings;
  /** In place of the settings' storage. With this or `db`, recordings are kept only in a `dataDir` given here. */
  storage?: Storage;
  /** One that is already open. It stays open when the server closes. */
  db?: Database;
  /** Likewise. */
  speech?: LocalSpeech;
  /** A server that is started for one call leaves other runs to those that stay, and publishes no file. */
  passing?: boolean;
  clock?: Clock;
  log?: Log;
}

/** The options with their defaults filled in. What is put on `parts` is closed with the server, last first. */
export interface Setup extends ServerOptions {
  listings: readonly (Listing | DataListing)[];
  adminToken: string;
  clock: Clock;
  log: Log;
  parts: AsyncDisposableStack;
}
