import type { Listing } from "../call/directory.ts";
import { messageOf } from "../core/errors.ts";
import { listOf } from "../core/words.ts";
import { ConfigError } from "../host/config-error.ts";
import { type RunningServer, startServer } from "../server/server.ts";
import { readSettings, type Settings } from "../server/settings.ts";
import { numberedFlow } from "./arguments.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow } from "./load-flow.ts";

export function describeSettings(settings: Settings): [string, string][] {
  const { storage, publicUrl, openai } = settings;
  const model = settings.voiceModel === "openai" ? `OpenAI ${openai?.realtimeModel}` : "local";
  return [
    ["Voice", openai ? model : `${model} (set OPENAI_API_KEY for OpenAI Realtime)`],
    [
      "Storage",
      storage.url ? "the Postgres server in DATABASE_URL" : `embedded Postgres in ${storage.dataDir}`,
    ],
    ["Twilio", settings.twilio ? `POST ${publicUrl}/twilio/voice` : "off"],
    ["Telnyx", settings.telnyx ? `POST ${publicUrl}/telnyx/webhook` : "off"],
  ];
}

export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, resolve);
  });
}

/** As a fallback only its voice is loaded now, which is what must be ready within seconds of a failure. */
export async function warmLocalEngine({ speech }: RunningServer, { voiceModel }: Settings): Promise<void> {
  await (voiceModel === "local" ? speech.warm() : speech.synthesise("")).catch((error: unknown) => {
    throw new ConfigError(`The local engine does not load. ${messageOf(error)}`);
  });
}

export async function serve(args: string[]): Promise<void> {
  const settings = readSettings(loadEnvironment());
  const listings: Listing[] = [];
  for (const { number, flow } of args.map(numberedFlow))
    listings.push({ number, flow: await loadFlow(flow) });
  const server = await startServer({ flow: listings, settings });
  const stop = stopSignal();
  try {
    await warmLocalEngine(server, settings);
    const names = listings.map(({ flow, number }) => (number ? `${flow.name} on ${number}` : flow.name));
    // A token that the operator chose stays out of the terminal and whatever records it.
    const link = settings.adminToken
      ? `${server.url}/  (sign in with ADMIN_TOKEN)`
      : `${server.url}/#token=${server.adminToken}`;
    const rows = [["Open", link], ...describeSettings(settings)];
    console.log(
      `Ringfence is serving ${listOf(names, "and")}.\n\n${rows.map(([name = "", value]) => `  ${name.padEnd(9)}${value}`).join("\n")}\n`,
    );
    // Ctrl-C is a developer who wants the terminal back, and so is a second signal.
    if ((await stop) === "SIGTERM") await Promise.race([server.drain(), stopSignal()]);
  } finally {
    await server.close();
  }
}
