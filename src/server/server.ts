import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { Calls } from "../call/calls.ts";
import type { Directory, Listing } from "../call/directory.ts";
import { browserCarrier } from "../carriers/browser/browser.ts";
import type { Carrier } from "../carriers/carrier.ts";
import { remoteControl } from "../carriers/remote-control.ts";
import { telnyxCarrier } from "../carriers/telnyx/telnyx.ts";
import { twilioCarrier } from "../carriers/twilio/twilio.ts";
import type { Flow } from "../core/flow.ts";
import { type Clock, systemClock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import type { Log } from "../host/log.ts";
import { oneAtATime } from "../host/one-at-a-time.ts";
import { Recovery } from "../runtime/recovery.ts";
import { startRetention } from "../runtime/retention.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Database } from "../store/database.ts";
import { migrate } from "../store/migrate.ts";
import { openDatabase, type Storage } from "../store/open-database.ts";
import { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { piecesToRecord } from "../voice/recorded/pieces.ts";
import { apiRoutes } from "./api.ts";
import { createApp } from "./app.ts";
import { callServices } from "./call-services.ts";
import { FlowCatalog } from "./catalog.ts";
import { BuiltVersions, type LoadedRegistry } from "./definitions/built-versions.ts";
import { takeUpConsoleWork } from "./definitions/console-work.ts";
import { Follower } from "./definitions/follower.ts";
import { type DataListing, openDirectory, sortListings } from "./definitions/listings.ts";
import { refuseStoredVersion } from "./definitions/names.ts";
import { Publisher } from "./definitions/publisher.ts";
import { UnlistedFlows } from "./definitions/unlisted-flows.ts";
import { type DialRequest, dialRoutes, orderOf } from "./dial.ts";
import { listen } from "./listen.ts";
import { pageApiRoutes } from "./page-api.ts";
import { Reloader } from "./reloader.ts";
import { filesIn } from "./saved-test/flow-files.ts";
import { savedTestRoutes } from "./saved-test-api.ts";
import type { Settings } from "./settings.ts";
import { Previewer } from "./surveys/previewer.ts";
import { surveyRoutes } from "./surveys-api.ts";
import { chooseVoices } from "./voices.ts";

const READY_MS = 2_000;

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

export interface RunningServer {
  url: string;
  adminToken: string;
  db: Database;
  runtime: Runtime;
  calls: Calls;
  directory: Directory;
  speech: LocalSpeech;
  /** Resolves when the recordings for languages that the local voice lacks are in, or the server has closed. */
  recorded: Promise<void>;
  /** Throws the `ConfigError` for which `POST /api/calls` would refuse this body. */
  checkDial(request: DialRequest): void;
  recovery: Recovery;
  reloader: Reloader;
  /** Turns unready, lets live calls finish for `DRAIN_SECONDS`, and hands over the rest. Then call `close`. */
  drain(): Promise<void>;
  /** Hangs up on live calls, and lets running effects finish. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { settings, clock = systemClock } = options;
  const listings = "kind" in options.flow ? [{ flow: options.flow }] : options.flow;
  const { written, stored } = sortListings(listings);
  const log = options.log ?? pino({ level: settings.logLevel, base: null }, process.stderr);
  const adminToken = settings.adminToken ?? randomBytes(24).toString("base64url");
  await using parts = new AsyncDisposableStack();

  const storage = options.storage ?? settings.storage;
  const db = options.db ?? parts.adopt(await openDatabase(storage, clock), (it) => it.close());
  for (const flow of written) await migrate(db, flow);
  if (written.length === 0) await migrate(db);
  for (const flow of written.flatMap((it) => [it, ...it.children])) await refuseStoredVersion(db, flow);
  const speech = options.speech ?? parts.adopt(new LocalSpeech(clock), (it) => it.close());
  const registryOf = (name: string): LoadedRegistry | undefined =>
    stored.find((it) => it.name === name)?.registry;
  const built = new BuiltVersions(db, registryOf, options.passing ? undefined : (options.registry ?? {}));
  const runtime = await Runtime.open(db, written, clock, log, !options.passing, built);
  runtime.services.models = settings.models;
  if (settings.inspectUrl)
    parts.defer((await import("./inspector/inspect.ts")).inspect(runtime, settings.inspectUrl));
  parts.defer(() => runtime.close());
  const publisher = new Publisher(runtime, (name) => registryOf(name) ?? options.registry ?? {});
  const lasting = Boolean(options.db ?? storage.url ?? storage.dataDir);
  const directory = await openDirectory(listings, { runtime, publisher, passing: options.passing, lasting });
  // Not an error, as nodes that serve different flows may share their settings.
  const unserved = (settings.recordCalls === "all" ? [] : settings.recordCalls).filter(
    (it) => !directory.named(it),
  );
  if (unserved.length > 0 && !options.passing)
    log.warn({ flows: unserved }, "RECORD_CALLS names flows that this server does not serve.");
  const dataDir = options.storage || options.db ? options.storage?.dataDir : settings.dataDir;
  const { models, speaker, recordings } = chooseVoices({ ...settings, dataDir }, speech, clock, log);
  parts.defer(() => recordings?.close());
  const unlisted = new UnlistedFlows(runtime, directory, built);
  if (!options.passing) parts.defer(await unlisted.listen());
  const calls = new Calls(
    callServices({ runtime, clock, log, models, speaker }, settings),
    directory,
    settings.maxCalls,
    (name) => unlisted.forCall(name),
  );

  const services = { switchboard: calls, clock, log };
  const { publicUrl, twilio, telnyx } = settings;
  const browser = browserCarrier(adminToken, publicUrl, services);
  const carriers: Carrier[] = [browser];
  if (twilio && publicUrl) carriers.push(twilioCarrier(twilio, publicUrl, services));
  if (telnyx && publicUrl) carriers.push(telnyxCarrier(telnyx, publicUrl, services));

  const remote = remoteControl(carriers);
  const recovery: Recovery = new Recovery(runtime, remote, async () => {
    await calls.outbound.sweep(remote.hangUp);
    await takeUpConsoleWork(runtime, recovery);
  });
  const record = oneAtATime(async () => recordings?.record(piecesToRecord(directory.forPhones().flows)));
  const followed = options.passing ? [] : stored.map(({ name }) => name);
  const node = { runtime, directory, recovery, changed: () => void record() };
  const follower = new Follower(followed, node);
  const reloader = new Reloader({ ...node, publisher, follower });

  const catalog = new FlowCatalog({ directory, unlisted, runtime, reloader });
  const serving = (name: string): Promise<number | undefined> => {
    // The database's notice may come after the publisher's next request.
    unlisted.changed();
    return follower.serving(name);
  };
  const api = apiRoutes({
    adminToken,
    runtime,
    isRinging: async (id) => calls.outbound.isPending(id),
    publishing: { publisher, serving },
  });
  api.route("/", pageApiRoutes({ catalog, runtime, browser, calls, voice: settings.voiceModel }));
  api.route("/surveys", surveyRoutes(parts.use(new Previewer(clock))));
  api.route("/runs", savedTestRoutes(runtime, filesIn(listings, options.registry)));
  const dialling = {
    get directory() {
      return directory.forPhones();
    },
    flows: () => [...directory.flows, ...runtime.flows],
    carriers,
    settings,
    calls,
    log,
  };
  api.route("/calls", dialRoutes(dialling));
  const checkDial = (request: DialRequest): void => void orderOf(request, dialling);
  const ready = async (): Promise<void> => {
    if (calls.draining) throw new Error("The server is stopping.");
    await withDeadline(clock, READY_MS, "The database", db.reserved(READY_MS).query("select")).catch(() =>
      Promise.reject(new Error("The database does not answer.")),
    );
  };
  const app = createApp({ carriers, api, ready, log });
  const { url } = parts.adopt(await listen(app, settings.host, settings.port), (it) => it.close());
  parts.defer(() => calls.close());
  parts.defer(() => recovery.stop());
  if (!options.passing) await recovery.start();
  parts.defer(() => publisher.stop());
  parts.defer(() => follower.stop());
  await follower.start();
  if (!options.passing) await takeUpConsoleWork(runtime, recovery);
  if (!options.passing && settings.retentionDays)
    parts.defer(startRetention(runtime.services, settings.retentionDays));
  const drain = async (): Promise<void> => {
    if (calls.count > 0) log.info({ calls: calls.count }, "Draining.");
    await Promise.all([calls.drain(settings.drainMs), recovery.stop()]);
  };

  const recorded = options.passing ? recordings?.load(piecesToRecord(directory.forPhones().flows)) : record();

  const running = parts.move();
  return {
    url,
    adminToken,
    db,
    runtime,
    calls,
    directory,
    speech,
    recorded: Promise.resolve(recorded),
    recovery,
    reloader,
    checkDial,
    drain,
    close: () => running.disposeAsync(),
  };
}
