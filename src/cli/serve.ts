import { warmAgents } from "../agents/readiness.ts";
import { listOf } from "../core/words.ts";
import { collectSeldom } from "../host/heap-growth.ts";
import { documentOf } from "../server/definitions/built-versions.ts";
import { type RunningServer, startServer } from "../server/server.ts";
import { readSettings, type Settings } from "../server/settings.ts";
import { warmLocalEngine } from "../server/warm.ts";
import { DefinitionStore } from "../store/definition-store.ts";
import { numberedFlow } from "./arguments.ts";
import { loadEnvironment } from "./environment.ts";
import { type FileListing, listingOf, nameIn, refuseUnknown } from "./listing.ts";
import { registryAt } from "./load-registry.ts";
import { logProcessEvents } from "./process-log.ts";
import { watchesByDefault, watchFlows } from "./watch-flows.ts";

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

/** `path` is how the command named it. */
async function describeFlow(
  { directory, db }: RunningServer,
  listing: FileListing & { path: string },
): Promise<{ name: string; note?: string }> {
  const on = listing.number ? ` on ${listing.number}` : "";
  if ("flow" in listing) return { name: listing.flow.name + (listing.flow.calls ? on : " (no calls)") };
  const { name, definition, standIn, path } = listing;
  const served = directory.named(name)?.version;
  const own = definition && !standIn && (await new DefinitionStore(db).publishedAs(documentOf(definition)));
  const note = `${path} is version ${own}, and version ${served} has been published since. To go back: ringfence publish ${path}`;
  return { name: `${name} version ${served}${on}`, ...(own && own < (served ?? 0) && { note }) };
}

export async function serve(args: string[], options: { registry?: string; watch?: boolean }): Promise<void> {
  collectSeldom();
  const settings = readSettings(loadEnvironment());
  const registry = await registryAt(options.registry);
  const listings: (FileListing & { path: string })[] = [];
  for (const { flow: path, ...reach } of args.map(numberedFlow))
    listings.push({ ...(await listingOf(path, registry)), ...reach, path });
  for (const listing of listings) refuseUnknown(listing, settings.storage);
  const server = await startServer({ flow: listings, registry, settings });
  logProcessEvents(server.runtime.services.log, settings.logFlowErrors);
  const stop = stopSignal();
  try {
    using watching = new DisposableStack();
    if (options.watch ?? watchesByDefault(settings)) watching.defer(watchFlows(server, listings));
    await warmLocalEngine(server, settings);
    await warmAgents(server.runtime.flows, settings.models);
    const flows = await Promise.all(listings.map((listing) => describeFlow(server, listing)));
    const namesOf = (pageOnly: boolean): string =>
      listOf(
        flows.filter((_, at) => Boolean(listings[at]?.pageOnly) === pageOnly).map(({ name }) => name),
        "and",
      );
    const served = [namesOf(false), namesOf(true) && `${namesOf(true)} in the console only`].filter(Boolean);
    for (const note of new Set(flows.map((it) => it.note))) if (note) console.error(note);
    // A token that the operator chose stays out of the terminal and whatever records it.
    const link = settings.adminToken
      ? `${server.url}/  (sign in with ADMIN_TOKEN)`
      : `${server.url}/#token=${server.adminToken}`;
    const rows = [["Open", link], ...describeSettings(settings)];
    if (listings.some((it) => server.reloader.watchOf(nameIn(it))))
      rows.push(["Reload", "on: an edit to a flow's file applies to the next call"]);
    console.log(
      `Ringfence is serving ${served.join(", with ")}.\n\n${rows.map(([name = "", value]) => `  ${name.padEnd(9)}${value}`).join("\n")}\n`,
    );
    // Ctrl-C is a developer who wants the terminal back, and so is a second signal.
    const signal = await stop;
    watching.dispose();
    if (signal === "SIGTERM") await Promise.race([server.drain(), stopSignal()]);
  } finally {
    await server.close();
  }
}
