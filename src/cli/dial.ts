import { z } from "zod";
import { checkFlow } from "../check/check.ts";
import { flowOf } from "../data/index.ts";
import { pause, systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { UnsoundError } from "../server/definitions/checks.ts";
import type { DataListing } from "../server/definitions/listings.ts";
import { startServer } from "../server/server.ts";
import { readSettings } from "../server/settings.ts";
import { warmLocalEngine } from "../server/warm.ts";
import { loadEnvironment } from "./environment.ts";
import { listingOf, nameIn, refuseNoCall, refuseUnknown } from "./listing.ts";
import { registryAt } from "./load-registry.ts";
import { stopSignal } from "./serve.ts";
import { type Api, apiAt, runningServer } from "./server-api.ts";

export interface DialOptions {
  from?: string;
  carrier?: "twilio" | "telnyx";
  input?: Record<string, string>;
  ring?: number;
  registry?: string;
  detectVoicemail: boolean;
  json?: boolean;
}

const POLL_MS = 250;
/** For the ringing, the call's overtime and a transfer's ringing. */
const BEYOND_CALL_MS = 25 * 60_000;
/** For a flow whose limit only the server knows. No carrier keeps a call up for longer. */
const ANY_CALL_MS = 24 * 3_600_000;
const FAILURES = ["busy", "no_answer", "failed", "run_parked", "server_error", "server_stopped"];

const placed = z.object({ runId: z.string(), callId: z.string(), carrier: z.string() });
const progress = z.object({
  journal: z.array(
    z.object({ stateAfter: z.string(), input: z.object({ kind: z.string(), cause: z.string().optional() }) }),
  ),
});

/** Gives the cause of the call's end. */
async function follow(
  api: Api,
  runId: string,
  limitMs: number,
  show: (state: string) => void,
): Promise<string> {
  const deadline = systemClock.now() + limitMs;
  let [seen, state]: [number, string | undefined] = [0, undefined];
  while (systemClock.now() < deadline) {
    const { journal } = progress.parse(await api(`/runs/${runId}`));
    for (const { stateAfter, input } of journal.slice(seen)) {
      if (input.kind === "hangup") return input.cause ?? "";
      if (stateAfter !== state) show(stateAfter);
      state = stateAfter;
    }
    seen = journal.length;
    await pause(systemClock, POLL_MS);
  }
  throw new Error(`Run ${runId} has not ended, although its call is past every limit.`);
}

/** A file is not published for one call, but a real person answers it. */
async function refuseUnsound({ name, definition, registry, standIn }: DataListing): Promise<void> {
  const report = definition && !standIn && (await checkFlow(flowOf(definition, registry)));
  if (report && !report.sound)
    throw new UnsoundError(`No phone rang: ${name} is not shown to be sound.`, report);
}

/** Places one real call and follows it to its end. False if nothing took it, or it was cut short on our side. */
export async function dial(flowName: string, to: string, options: DialOptions): Promise<boolean> {
  const settings = readSettings({ LOG_LEVEL: "warn", ...loadEnvironment() });
  const listing = await listingOf(flowName, await registryAt(options.registry));
  refuseNoCall(listing);
  let flow = "flow" in listing ? listing.flow : undefined;
  const { from, carrier, input, ring: ringSeconds, detectVoicemail, json } = options;
  const request = { flow: nameIn(listing), to, from, carrier, input, ringSeconds, detectVoicemail };
  await using parts = new AsyncDisposableStack();
  let [url, token] = [await runningServer(settings), settings.adminToken];
  const ownServer = url === undefined;
  if (url === undefined) {
    refuseUnknown(listing, settings.storage);
    if ("name" in listing) await refuseUnsound(listing);
    const starting = startServer({ flow: [listing], settings, passing: true });
    const server = parts.adopt(await starting, (it) => it.close());
    [flow] = server.directory.flows;
    // A mistake should not have to wait for the engine to load.
    server.checkDial(request);
    await warmLocalEngine(server, settings);
    [url, token] = [server.url, server.adminToken];
  }
  if (!token)
    throw new ConfigError(`A server is running at ${url}. Set ADMIN_TOKEN to its token, to dial through it.`);

  const api = apiAt(url, token);
  // From here on a phone may be ringing, which a process that simply died would leave so.
  const stopped = stopSignal().then(() => undefined);
  const call = placed.parse(await api("/calls", request));
  const print = (name: string, value: string): void =>
    void (json || console.log(`${name.padEnd(8)}${value}`));
  print("ringing", `${to} through ${call.carrier}`);
  let state: string | undefined;
  const limitMs = (flow?.limits.callMs ?? ANY_CALL_MS) + BEYOND_CALL_MS;
  const following = follow(api, call.runId, limitMs, (entered) => {
    state = entered;
    print("state", entered);
  });
  const ending = await Promise.race([following, stopped]);
  if (ending === undefined && !ownServer) {
    console.error(`The call goes on in the server at ${url}, as run ${call.runId}.`);
    return false;
  }
  await parts.disposeAsync();
  const cause = ending ?? "server_stopped";
  print("ended", cause);
  print("run", call.runId);
  if (json) console.log(JSON.stringify({ ...call, state, cause }));
  return !FAILURES.includes(cause);
}
