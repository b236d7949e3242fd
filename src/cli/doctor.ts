import { existsSync } from "node:fs";
import { pino } from "pino";
import { messageOf } from "../core/errors.ts";
import { systemClock } from "../host/clock.ts";
import { assetPath } from "../host/package-files.ts";
import { readSettings, SETTING_NAMES, type Settings } from "../server/settings.ts";
import { FolderInUseError } from "../store/data-folder.ts";
import { openDatabase } from "../store/open-database.ts";
import { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { askOnce, missingModel, missingPrice } from "./agent-checks.ts";
import { loadEnvironment, readEnvFile } from "./environment.ts";
import { type Check, liveChecks } from "./live-checks.ts";
import { loadFlow } from "./load-flow.ts";
import { describeSettings } from "./serve.ts";

function report(verdict: "ok" | "note" | "FAIL", name: string, text: string): void {
  console.log(`${verdict.padEnd(6)}${name.padEnd(10)}${text.replaceAll("\n", `\n${" ".repeat(16)}`)}`);
}

async function checkDatabase({ storage }: Settings): Promise<string> {
  try {
    const db = await openDatabase(storage, systemClock);
    const [row] = await db.query<{ server_version: string }>("show server_version").finally(() => db.close());
    return `Postgres ${row?.server_version} answers`;
  } catch (error) {
    if (error instanceof FolderInUseError) return "DATA_DIR is open in a running Ringfence process";
    throw error;
  }
}

async function checkLocalEngine(): Promise<string> {
  const speech = new LocalSpeech(systemClock);
  try {
    const expected = { digitCounts: [4], phrases: [], open: false };
    const { text } = await speech.recognise(await speech.synthesise("4 3 2 1"), expected);
    if (text !== "4 3 2 1")
      throw new Error(`It said "4 3 2 1" and heard "${text}". Run scripts/build again.`);
    return "the local engine speaks, and understands itself";
  } finally {
    await speech.close();
  }
}

async function checkPage(): Promise<string> {
  if (!existsSync(assetPath("console", "index.html")))
    throw new Error("The page is not built. Run scripts/build.");
  return "built";
}

/** A call can go on without its agents, and a flow with no call is there for them. */
async function checkFlow(name: string, { models }: Settings): Promise<string> {
  const flow = await loadFlow(name);
  const missing = missingModel(flow, models);
  if (missing && !flow.calls) throw new Error(`${flow.name} loads, but ${missing}`);
  if (missing) report("note", "Agents", missing);
  return `${flow.name} loads`;
}

function notes(settings: Settings): string[] {
  const strangers = Object.keys(readEnvFile()).filter((name) => !SETTING_NAMES.includes(name));
  return [
    strangers.length > 0 && `.env sets ${strangers.join(", ")}, which Ringfence itself does not read.`,
    (settings.adminToken?.length ?? 99) < 16 &&
      "ADMIN_TOKEN is short enough to guess. Use 16 characters or more.",
    (settings.twilio ?? settings.telnyx) &&
      !settings.storage.url &&
      "Real calls go to the embedded database, which is for development. Set DATABASE_URL.",
    missingPrice(settings.models),
  ].filter((note) => typeof note === "string");
}

/** Gives whether every check passed. Without `live`, it contacts nothing but the database. */
export async function doctor(flowName: string | undefined, live: boolean): Promise<boolean> {
  let settings: Settings;
  try {
    settings = readSettings(loadEnvironment());
  } catch (error) {
    report("FAIL", "Settings", messageOf(error));
    return false;
  }
  report(
    "ok",
    "Settings",
    describeSettings(settings)
      .map((row) => row.join(": "))
      .join("\n"),
  );
  for (const note of notes(settings)) report("note", "Settings", note);

  const remote = liveChecks(settings, pino({ level: "silent" }));
  if (settings.models.model) remote.push(["Agents", () => askOnce(settings.models)]);
  const checks: Check[] = [
    ["Database", () => checkDatabase(settings)],
    ["Local", checkLocalEngine],
    ["Page", checkPage],
    ...(live ? remote : []),
  ];
  if (flowName) checks.unshift(["Flow", () => checkFlow(flowName, settings)]);
  let healthy = true;
  for (const [name, run] of checks) {
    try {
      report("ok", name, await run());
    } catch (error) {
      healthy = false;
      report("FAIL", name, messageOf(error));
    }
  }
  if (!live && remote.length > 0)
    report("note", "Services", "None was contacted. Add --live to try each one.");
  if (live && remote.length === 0)
    report("note", "Services", "None is configured, so there was nothing to try.");
  return healthy;
}
