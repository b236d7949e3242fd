import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { Calls } from "../call/calls.ts";
import { Directory, type Listing } from "../call/directory.ts";
import { browserCarrier } from "../carriers/browser/browser.ts";
import type { Carrier } from "../carriers/carrier.ts";
import { remoteControl } from "../carriers/remote-control.ts";
import { telnyxCarrier } from "../carriers/telnyx/telnyx.ts";
import { twilioCarrier } from "../carriers/twilio/twilio.ts";
import type { Flow } from "../core/flow.ts";
import { type Clock, systemClock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import type { Log } from "../host/log.ts";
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
import { type DialRequest, dialRoutes, orderOf } from "./dial.ts";
import { listen } from "./listen.ts";
import { pageApiRoutes } from "./page-api.ts";
import type { Settings } from "./settings.ts";
import { chooseVoices } from "./voices.ts";

const READY_MS = 2_000;

export interface ServerOptions {
  flow: Flow | readonly Listing[];
  settings: Settings;
  /** In place of the settings' storage. With this or `db`, recordings are kept only in a `dataDir` given here. */
  storage?: Storage;
  /** One that is already open. It stays open when the server closes. */
  db?: Database;
  /** Likewise. */
  speech?: LocalSpeech;
  /** A server that is started for one call leaves other runs to those that stay. */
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
  speech: LocalSpeech;
  /** Resolves when the recordings for languages that the local voice lacks are in, or the server has closed. */
  recorded: Promise<void>;
  /** Throws the `ConfigError` for which `POST /api/calls` would refuse this body. */
  checkDial(request: DialRequest): void;
  recovery: Recovery;
  /** Turns unready, lets live calls finish for `DRAIN_SECONDS`, and hands over the rest. Then call `close`. */
  drain(): Promise<void>;
  /** Hangs up on live calls, and lets running effects finish. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { settings, clock = systemClock } = options;
  const directory = new Directory("kind" in options.flow ? [{ flow: options.flow }] : options.flow);
  const log = options.log ?? pino({ level: settings.logLevel, base: null }, process.stderr);
  const adminToken = settings.adminToken ?? randomBytes(24).toString("base64url");
  await using parts = new AsyncDisposableStack();

  const db =
    options.db ??
    parts.adopt(await openDatabase(options.storage ?? settings.storage, clock), (it) => it.close());
  for (const flow of directory.flows) await migrate(db, flow);
  const speech = options.speech ?? parts.adopt(new LocalSpeech(clock), (it) => it.close());
  const runtime = await Runtime.open(db, directory.flows, clock, log, !options.passing);
  parts.defer(() => runtime.close());
  const dataDir = options.storage || options.db ? options.storage?.dataDir : settings.dataDir;
  const { models, speaker, recordings } = chooseVoices({ ...settings, dataDir }, speech, clock, log);
  parts.defer(() => recordings?.close());
  const calls = new Calls({ runtime, clock, log, models, speaker }, directory, settings.maxCalls);

  const services = { switchboard: calls, clock, log };
  const { publicUrl, twilio, telnyx } = settings;
  const browser = browserCarrier(adminToken, publicUrl, services);
  const carriers: Carrier[] = [browser];
  if (twilio && publicUrl) carriers.push(twilioCarrier(twilio, publicUrl, services));
  if (telnyx && publicUrl) carriers.push(telnyxCarrier(telnyx, publicUrl, services));

  const [flow] = directory.flows;
  const info = { name: flow.name, title: flow.title, demo: flow.demo, voice: settings.voiceModel };
  const api = apiRoutes({ adminToken, runtime, isRinging: async (id) => calls.outbound.isPending(id) });
  api.route("/", pageApiRoutes(info, browser, calls));
  const dialling = { directory, carriers, settings, calls, log };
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
  const remote = remoteControl(carriers);
  const sweepDials = (): Promise<void> => calls.outbound.sweep(remote.hangUp);
  const recovery = parts.adopt(new Recovery(runtime, remote, sweepDials), (it) => it.stop());
  if (!options.passing) await recovery.start();
  if (!options.passing && settings.retentionDays)
    parts.defer(startRetention(runtime.services, settings.retentionDays));
  const drain = async (): Promise<void> => {
    if (calls.count > 0) log.info({ calls: calls.count }, "Draining.");
    await Promise.all([calls.drain(settings.drainMs), recovery.stop()]);
  };

  const pieces = piecesToRecord(directory.flows);
  const recorded = Promise.resolve(options.passing ? recordings?.load(pieces) : recordings?.record(pieces));

  const running = parts.move();
  return {
    url,
    adminToken,
    db,
    runtime,
    calls,
    speech,
    recorded,
    recovery,
    checkDial,
    drain,
    close: () => running.disposeAsync(),
  };
}
