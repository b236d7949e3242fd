import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Argument, Command } from "commander";
import { messageOf } from "../../src/core/errors.ts";
import { DigitStrings } from "../digit-strings.ts";
import { PostgresCluster } from "../postgres-cluster.ts";
import { UNUSABLE_INPUT, whole } from "../whole-number.ts";
import type { Site } from "./bridge.ts";
import { allowedCores, confine } from "./cores.ts";
import { type Finding, table } from "./findings.ts";
import { capacity } from "./parts/capacity.ts";
import { compare } from "./parts/compare.ts";
import { greeting } from "./parts/greeting.ts";
import { growth } from "./parts/growth.ts";
import { memory } from "./parts/memory.ts";
import { network } from "./parts/network.ts";
import { responses } from "./parts/responses.ts";
import { speech } from "./parts/speech.ts";

interface Options extends Record<"calls" | "seconds" | "rounds" | "deltaMs" | "strings", number> {
  recordings?: string;
  profile?: string;
  noisy?: true;
  sharedCores?: true;
  json?: true;
}

const PARTS = [
  "compare",
  "responses",
  "greeting",
  "network",
  "capacity",
  "memory",
  "growth",
  "speech",
] as const;
type Part = (typeof PARTS)[number];

const command = new Command("scripts/bench")
  .description(
    "Measure Ringfence beside the Agents SDK's bridge and a bare relay. Exits with 1 if a target is missed.",
  )
  .addArgument(
    new Argument("[parts...]", "all of them if none is named; speech needs --recordings").choices(PARTS),
  )
  .option("--calls <count>", "calls at once; capacity starts from 70% of it", whole(1, 4_000), 100)
  .option("--seconds <count>", "how long each bridge is measured in a round", whole(4, 600), 20)
  .option("--rounds <count>", "each figure of compare is the median of so many", whole(1, 25), 5)
  .option("--delta-ms <ms>", "the length of each piece of the model's audio", whole(20, 2_000), 20)
  .option("--noisy", "line noise that is too loud to be batched")
  .option("--shared-cores", "do not give the load and the bridge a core each")
  .option("--recordings <folder>", "single digits, named DIGIT_SPEAKER_TAKE.wav")
  .option("--strings <count>", "how many strings are spliced from them", whole(1, 1_000), 40)
  .option("--profile <folder>", "keep the bridges' logs and CPU profiles there")
  .option("--json", "print the findings as JSON")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : UNUSABLE_INPUT))
  .parse();
const options = command.opts<Options>();
const named = command.args as Part[];
const chosen = named.length > 0 ? named : PARTS.filter((part) => part !== "speech" || options.recordings);

function digitStrings(): DigitStrings {
  try {
    if (options.recordings) return new DigitStrings(options.recordings, 1);
  } catch (error) {
    return command.error(`--recordings cannot be used. ${messageOf(error)}`);
  }
  return command.error("speech needs --recordings, with a folder of recordings.");
}

function coresToShareOut(): number[] | undefined {
  const cores = options.sharedCores ? [] : allowedCores();
  if (cores.length < 2) return undefined;
  try {
    confine(process.pid, cores);
    return cores;
  } catch (error) {
    return command.error(`Install taskset, from util-linux, or add --shared-cores. ${messageOf(error)}`);
  }
}

const cores = coresToShareOut();
const strings = chosen.includes("speech") ? digitStrings() : undefined;
const run: Record<Part, (site: Site) => Promise<Finding[]>> = {
  compare: (site) => compare(site, options),
  responses,
  greeting,
  network,
  capacity: (site) => capacity(site, options),
  memory: (site) => memory(site, options),
  growth: (site) => growth(site, options),
  speech: (site) => speech(site, strings ?? digitStrings(), options.strings),
};

const folder = options.profile ? resolve(options.profile) : mkdtempSync(join(tmpdir(), "ringfence-bench-"));
mkdirSync(folder, { recursive: true });
const cluster = await PostgresCluster.create({ fsync: true });
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => void cluster.close().finally(() => process.exit(1)));
const site: Site = {
  databaseUrl: `${cluster.url}/postgres`,
  folder,
  cores,
  profile: options.profile !== undefined,
  progress: console.error,
};

const findings: Finding[] = [];
let broken = false;
for (const part of new Set(chosen)) {
  console.error(`Measuring: ${part}.`);
  try {
    findings.push(...(await run[part](site)));
  } catch (error) {
    broken = true;
    console.error(`${part} stopped: ${messageOf(error)} The bridges' logs are in ${folder}.`);
  }
}
await cluster.close();
if (!broken && !options.profile) rmSync(folder, { recursive: true });

const machine = `Node ${process.versions.node}, on ${cpus().length} cores of ${cpus()[0]?.model}${cores ? "" : ", which the load shares"}`;
console.log(
  options.json ? JSON.stringify({ machine, options, findings }) : `${machine}\n\n${table(findings)}`,
);
process.exitCode = broken || findings.some(({ target }) => target?.met === false) ? 1 : 0;
