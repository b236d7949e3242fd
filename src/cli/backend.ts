import { randomUUID } from "node:crypto";
import { pino } from "pino";
import type { Flow } from "../core/flow.ts";
import { systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { Runtime } from "../runtime/runtime.ts";
import { apiRoutes } from "../server/api.ts";
import { answersOf } from "../server/definitions/answers.ts";
import { BuiltVersions, type LoadedRegistry } from "../server/definitions/built-versions.ts";
import { Publisher } from "../server/definitions/publisher.ts";
import { readSettings, type Settings } from "../server/settings.ts";
import { hasDatabase } from "../store/data-folder.ts";
import { definitionsIn } from "../store/definition-source.ts";
import { migrate } from "../store/migrate.ts";
import { openDatabase } from "../store/open-database.ts";
import { ownMigrations, readOnly } from "../store/read-only.ts";
import { databaseSource } from "../store/run-source.ts";
import { apiSource, type Source, unlessMissing } from "./api-source.ts";
import { download } from "./download.ts";
import { loadEnvironment } from "./environment.ts";
import { listingOf } from "./listing.ts";
import { type Api, apiAt, apiThrough, runningServer } from "./server-api.ts";

/** The API, for a command: that of the server on `HOST` and `PORT`, or else the same routes in this process. */
export interface Backend extends AsyncDisposable {
  api: Api;
  /** Which one it acts on, in words that give no password away. */
  database: string;
  /** Call it before a request that steps a run. A server has its own flows and registries, and ignores it. */
  serve(nameOrPath: string | undefined, registry?: LoadedRegistry): Promise<void>;
}

export interface Reader extends Source, AsyncDisposable {
  /** As CSV. Nothing if no survey has the name. */
  answers(name: string): Promise<AsyncIterable<string> | undefined>;
}

/**
 * `token` is an operator's. Without one, the command acts with `ADMIN_TOKEN`. Only with `mayCreate` is a missing
 * database made, as a new one in the wrong folder would say that nothing is waiting.
 */
export async function openBackend(token?: string, mayCreate = false): Promise<Backend> {
  const { settings, url } = await surroundings();
  if (url) return serverBackend(url, token ?? settings.adminToken);
  return ownBackend(settings, token, mayCreate);
}

/** For a command that changes runs or flows. It acts as the operator in `OPERATOR_TOKEN`, if there is one. */
export async function openRunsBackend({
  mayCreate = false,
  limitMs,
}: {
  mayCreate?: boolean;
  limitMs?: number;
} = {}): Promise<Backend> {
  const { settings, url, operator } = await surroundings();
  if (url) return serverBackend(url, operator ?? settings.adminToken, limitMs);
  return ownBackend(settings, operator, mayCreate);
}

/** For a command that only reads. It never creates, migrates or writes to a database. */
export async function openReader(): Promise<Reader> {
  const { settings, url, operator } = await surroundings();
  const token = operator ?? settings.adminToken;
  if (url && (token || !settings.storage.url)) {
    return {
      ...apiSource(serverBackend(url, token).api),
      answers: (name) => download(url, token ?? "", `/flows/${name}/answers`).catch(unlessMissing),
      [Symbol.asyncDispose]: async () => {},
    };
  }
  needDatabase(settings);
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await openDatabase(settings.storage, systemClock), (it) => it.close());
  const reading = await readOnly(db, systemClock);
  const opened = parts.move();
  return {
    ...databaseSource(reading),
    ...definitionsIn(reading),
    answers: (name) => answersOf(reading, name),
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
}

/** `url` is that of the server on `HOST` and `PORT`, if one is running. */
async function surroundings(): Promise<{ settings: Settings; url?: string; operator?: string }> {
  const environment = loadEnvironment();
  const settings = readSettings({ LOG_LEVEL: "warn", ...environment });
  const operator = environment.OPERATOR_TOKEN?.trim() || undefined;
  if (operator && !/^[!-~]+$/.test(operator))
    throw new ConfigError("OPERATOR_TOKEN has a space or an unusual character in it. Copy it again.");
  return { settings, operator, url: await runningServer(settings) };
}

function needDatabase({ storage: { dataDir } }: Settings): void {
  if (dataDir === undefined || hasDatabase(dataDir)) return;
  throw new ConfigError(
    `There is no database in ${dataDir}. Run this where the server runs, or set DATA_DIR or DATABASE_URL.`,
  );
}

function serverBackend(url: string, token: string | undefined, limitMs?: number): Backend {
  if (token)
    return {
      api: apiAt(url, token, limitMs),
      database: `the database of ${url}`,
      serve: async () => {},
      [Symbol.asyncDispose]: async () => {},
    };
  throw new ConfigError(
    `A server is running at ${url}. Set ADMIN_TOKEN to the token in the link that it printed.`,
  );
}

async function ownBackend(
  settings: Settings,
  token: string | undefined,
  mayCreate: boolean,
): Promise<Backend> {
  if (!mayCreate) needDatabase(settings);
  const log = pino({ level: settings.logLevel, base: null }, process.stderr);
  const adminToken = randomUUID();
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await openDatabase(settings.storage, systemClock), (it) => it.close());
  if (!mayCreate) await ownMigrations(db);
  await migrate(db);
  let registry: LoadedRegistry = {};
  const open = async (flows: Flow[]): Promise<Runtime> => {
    const opened = await Runtime.open(
      db,
      flows,
      systemClock,
      log,
      false,
      new BuiltVersions(db, () => registry),
    );
    opened.services.models = settings.models;
    return opened;
  };
  let runtime = await open([]);
  parts.defer(() => runtime.close());
  const send = async (path: string, init: RequestInit): Promise<Response> => {
    const publishing = { publisher: new Publisher(runtime, () => registry), serving: async () => undefined };
    return apiRoutes({ adminToken, runtime, isRinging: async () => false, publishing }).request(path, init);
  };
  const opened = parts.move();
  return {
    api: apiThrough(send, "The database", token ?? adminToken),
    database: settings.storage.dataDir ?? "the database at DATABASE_URL",
    async serve(nameOrPath, given) {
      const listing = nameOrPath === undefined ? undefined : await listingOf(nameOrPath, given, db);
      if (!listing || !("flow" in listing)) {
        registry = listing?.registry ?? given ?? {};
        return;
      }
      await migrate(db, listing.flow);
      await runtime.close();
      runtime = await open([listing.flow]);
    },
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
}
