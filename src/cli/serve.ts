import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import { startServer } from "../server/server.ts";
import { readSettings, type Settings } from "../server/settings.ts";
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

export async function serve(flowName: string): Promise<void> {
  const settings = readSettings(loadEnvironment());
  const flow = await loadFlow(flowName);
  const server = await startServer({ flow, settings });
  const stop = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, resolve);
  });
  try {
    if (settings.voiceModel === "local") {
      await server.speech.warm().catch((error: unknown) => {
        throw new ConfigError(`The local engine does not load. ${messageOf(error)}`);
      });
    }
    // A token that the operator chose stays out of the terminal and whatever records it.
    const link = settings.adminToken
      ? `${server.url}/  (sign in with ADMIN_TOKEN)`
      : `${server.url}/#token=${server.adminToken}`;
    const rows = [["Open", link], ...describeSettings(settings)];
    console.log(
      `Ringfence is serving ${flow.name}.\n\n${rows.map(([name = "", value]) => `  ${name.padEnd(9)}${value}`).join("\n")}\n`,
    );
    await stop;
  } finally {
    await server.close();
  }
}
