import { randomBytes } from "node:crypto";
import type { Calls } from "../call/calls.ts";
import type { Directory } from "../call/directory.ts";
import { remoteControl } from "../carriers/remote-control.ts";
import { systemClock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { oneAtATime } from "../host/one-at-a-time.ts";
import { Recovery } from "../runtime/recovery.ts";
import { startRetention } from "../runtime/retention.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Database } from "../store/database.ts";
import { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { piecesToRecord } from "../voice/recorded/pieces.ts";
import { takeUpConsoleWork } from "./definitions/console-work.ts";
import { Follower } from "./definitions/follower.ts";
import { serverLog } from "./monitoring/server-log.ts";
import { openFlows } from "./open-flows.ts";
import { openPhones } from "./open-phones.ts";
import type { ServerOptions, Setup } from "./options.ts";
import { Reloader } from "./reloader.ts";
import { type Routes, routesOver } from "./routes.ts";

export interface Started {
  adminToken: string;
  db: Database;
  runtime: Runtime;
  calls: Calls;
  directory: Directory;
  speech: LocalSpeech;
  /** Resolves when the recordings for languages that the local voice lacks are in, or the server has closed. */
  recorded: Promise<void>;
  recovery: Recovery;
  reloader: Reloader;
  /** Turns unready, lets live calls finish for `DRAIN_SECONDS`, and hands over the rest. Then call `close`. */
  drain(): Promise<void>;
}

export interface Assembly extends Routes {
  log: Log;
  /** Takes up stored work. What was put on `parts` before this is closed after the calls have hung up. */
  start(): Promise<Started>;
}

/** Everything of a server but its port. Disposing of `parts` closes it. */
export async function assemble(options: ServerOptions, parts: AsyncDisposableStack): Promise<Assembly> {
  const { settings, passing, clock = systemClock } = options;
  const listings = "kind" in options.flow ? [{ flow: options.flow }] : options.flow;
  const log = serverLog(settings.logLevel, options.log);
  const adminToken = settings.adminToken ?? randomBytes(24).toString("base64url");
  const setup: Setup = { ...options, listings, adminToken, clock, log, parts };

  const speech = options.speech ?? parts.adopt(new LocalSpeech(clock), (it) => it.close());
  const flows = await openFlows(setup);
  const phones = openPhones(setup, flows, speech);
  const { db, runtime, publisher, directory } = flows;
  const { calls, carriers, recordings } = phones;

  const remote = remoteControl(carriers);
  const recovery: Recovery = new Recovery(runtime, remote, async () => {
    await calls.outbound.sweep(remote.hangUp);
    await takeUpConsoleWork(runtime, recovery);
  });
  const record = oneAtATime(async () => recordings?.record(piecesToRecord(directory.forPhones().flows)));
  const node = { runtime, directory, recovery, changed: () => void record() };
  const follower = new Follower(flows.followed, node);
  const reloader = new Reloader({ ...node, publisher, follower });

  const drain = async (): Promise<void> => {
    if (calls.count > 0) log.info({ calls: calls.count }, "Draining.");
    await Promise.all([calls.drain(settings.drainMs), recovery.stop()]);
  };
  const start = async (): Promise<Started> => {
    parts.defer(() => calls.close());
    parts.defer(() => recovery.stop());
    if (!passing) await recovery.start();
    parts.defer(() => publisher.stop());
    parts.defer(() => follower.stop());
    await follower.start();
    if (!passing) await takeUpConsoleWork(runtime, recovery);
    if (!passing && settings.retentionDays)
      parts.defer(startRetention(runtime.services, settings.retentionDays));
    const recorded = Promise.resolve(
      passing ? recordings?.load(piecesToRecord(directory.forPhones().flows)) : record(),
    );
    return { adminToken, db, runtime, calls, directory, speech, recorded, recovery, reloader, drain };
  };
  return { ...routesOver(setup, flows, phones, { reloader, follower }), log, start };
}
