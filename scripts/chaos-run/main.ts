import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { loadFlow } from "../../src/cli/load-flow.ts";
import { messageOf } from "../../src/core/errors.ts";
import { UNUSABLE_INPUT, whole } from "../whole-number.ts";
import { makePlan } from "./plan.ts";
import { formatReport, reportOn } from "./report.ts";
import { runChaos } from "./run.ts";

// The limits keep a run within what the doubles remember.
const options = new Command("scripts/chaos")
  .description(
    "Make bank calls while killing nodes and the database, and check that nothing is lost or doubled.",
  )
  .option("--seed <number>", "fixes the customers, their answers and the faults", whole(0, 2 ** 32), 1)
  .option("--calls <count>", "the least number of calls", whole(1, 2_000), 200)
  .option("--kills <count>", "with any, nodes are also drained and the database restarted", whole(0, 500), 50)
  .option("--json", "print the report as JSON")
  .option("--keep", "keep the logs and the gathered facts even if every check passes")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : UNUSABLE_INPUT))
  .parse()
  .opts<{ seed: number; calls: number; kills: number; json?: true; keep?: true }>();

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

const folder = mkdtempSync(join(tmpdir(), "ringfence-chaos-"));
let passed = false;
try {
  const flow = await loadFlow("bank");
  const facts = await runChaos(makePlan(options), {
    folder,
    signal: interruption.signal,
    progress: console.error,
  });
  writeFileSync(join(folder, "facts.json"), JSON.stringify(facts));
  const report = reportOn(facts, flow);
  console.log(options.json ? JSON.stringify(report) : formatReport(report));
  passed = report.passed;
} catch (error) {
  console.error(`The chaos run stopped: ${messageOf(error)}`);
}
if (passed && !options.keep) rmSync(folder, { recursive: true });
else console.error(`The nodes' logs, and whatever facts were gathered, are in ${folder}.`);
// A run that was cut short leaves callers waiting.
process.stdout.write("", () => process.exit(passed ? 0 : 1));
