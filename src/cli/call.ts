import { accessSync, constants } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { BYTES_PER_MS, MULAW_SILENCE } from "../audio/g711.ts";
import { messageOf } from "../core/errors.ts";
import type { RunningServer } from "../server/server.ts";
import { readSettings } from "../server/settings.ts";
import { SimulatedTelnyx } from "../testing/carriers/telnyx/simulated-telnyx.ts";
import { SimulatedTwilio } from "../testing/carriers/twilio/simulated-twilio.ts";
import { CallWatcher, describeEvent } from "./call-watcher.ts";
import { loadEnvironment } from "./environment.ts";
import { listingOf, refuseNoCall, refuseUnknown } from "./listing.ts";
import { registryAt } from "./load-registry.ts";
import { Recorder } from "./recorder.ts";
import { startBeside } from "./start-beside.ts";
import type { Turn } from "./turns.ts";
import { UsageError } from "./usage-error.ts";

export interface CallOptions {
  carrier: "twilio" | "telnyx";
  from?: string;
  to?: string;
  record?: string;
  run?: string;
  registry?: string;
  json?: boolean;
}

// The simulated carrier signs for this address and delivers to loopback, as a tunnel would.
const PUBLIC_URL = "https://ringfence.invalid";
const FAST_FORWARD = 8;
// Time for a turn to be noticed. In a longer pause the line sends more silence, and the call shows as hearing.
const END_OF_TURN = new Uint8Array(1_400 * BYTES_PER_MS).fill(MULAW_SILENCE);
const SOCKET_LAG_MS = 150;

async function forkNamed(id: string, { runtime }: RunningServer): Promise<string> {
  const run = z.guid().safeParse(id).success ? await runtime.store.load(id) : undefined;
  if (!run)
    throw new UsageError(
      `There is no run ${id}. Give the whole id, and stop any server that holds DATA_DIR.`,
    );
  if (!run.forkedFrom)
    throw new UsageError(`Only a fork can be rung. Make one: ringfence replay ${id} --to STEP --fork`);
  if (run.snapshot.caller !== "present")
    throw new UsageError(`The call of ${id} is over. Fork at an earlier step.`);
  return run.id;
}

/** Starts a server on loopback, and rings it from a simulated carrier. */
export async function call(flowName: string, turns: Turn[], options: CallOptions): Promise<void> {
  if (options.record) {
    try {
      accessSync(dirname(resolve(options.record)), constants.W_OK);
    } catch (error) {
      throw new UsageError(`--record ${options.record} cannot be written: ${messageOf(error)}.`);
    }
  }
  // Real carriers' credentials are left out, so that no command can reach a real call.
  const own = Object.entries(loadEnvironment()).filter(([name]) => !/^(TWILIO|TELNYX)_/.test(name));
  const environment = {
    LOG_LEVEL: "warn",
    ...Object.fromEntries(own),
    PUBLIC_URL,
    HOST: "127.0.0.1",
    PORT: "0",
  };
  const { voiceModel, speaker, storage } = readSettings(environment);
  const listing = await listingOf(flowName, await registryAt(options.registry));
  refuseNoCall(listing);
  refuseUnknown(listing, storage);

  await using parts = new AsyncDisposableStack();
  // A remote model and a recording both need the call in real time. The local engine counts samples.
  const speed = voiceModel === "local" && speaker === "local" && !options.record ? FAST_FORWARD : 1;
  const Carrier = options.carrier === "telnyx" ? SimulatedTelnyx : SimulatedTwilio;
  const carrier = parts.adopt(await Carrier.start({ speed, deadlineMs: 180_000 }), (it) => it.close());
  const settings = readSettings({ ...environment, ...carrier.settings });
  const server = parts.adopt(await startBeside(listing, settings), (it) => it.close());
  const [flow] = server.directory.flows;
  if (voiceModel === "local" && turns.some((turn) => !("press" in turn))) await server.speech.warm();

  if (options.run) server.calls.divertNextTo(await forkNamed(options.run, server));

  const watcher = new CallWatcher();
  server.calls.on("event", (event) => {
    watcher.take(event);
    const line = options.json ? undefined : describeEvent(event);
    if (line) console.log(line);
  });
  const { from, to } = options;
  const phone = await carrier.dial({ serverUrl: server.url, publicUrl: PUBLIC_URL, from, to });
  const recorder = options.record ? new Recorder(phone, options.record) : undefined;
  await watcher.callersTurn();
  for (const [index, turn] of turns.entries()) {
    if (watcher.endCause) {
      console.error(`The call ended with ${turns.length - index} of ${turns.length} turns unused.`);
      break;
    }
    const unmute = watcher.secret ? recorder?.mute() : undefined;
    if ("press" in turn) await phone.press(turn.press);
    else
      await phone.speak(
        Buffer.concat([
          "say" in turn ? await server.speech.synthesise(turn.say, flow.language.locale) : turn.audio,
          END_OF_TURN,
        ]),
      );
    unmute?.();
    // A turn that is all silence changes nothing, so there is no event to wait for.
    await setTimeout(SOCKET_LAG_MS);
    await watcher.callersTurn();
  }
  if (phone.status === "in-progress" && !watcher.endCause) await phone.hangUp();
  await server.calls.finished();
  recorder?.save();

  const { runId, transcript, endCause } = watcher;
  if (!runId || endCause === "server_error") throw new Error("The call failed. The log above has the cause.");
  const journal = await server.runtime.store.journal(runId);
  const end = journal.findIndex(({ input }) => input.kind === "hangup");
  const steps = end < 0 ? journal : journal.slice(0, end);
  const result = {
    runId,
    state: steps.at(-1)?.stateAfter,
    path: steps.flatMap(({ entered }) => entered),
    transcript,
  };
  console.log(options.json ? JSON.stringify(result) : `run     ${runId}`);
}
