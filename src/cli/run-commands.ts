import { type Command, Option } from "commander";
import { messageOf } from "../core/errors.ts";
import { phoneNumber } from "./arguments.ts";
import { printable } from "./printable.ts";
import { registryOption } from "./registry-option.ts";
import { count, flowName, json, moment, refuseRepeats, runId, someText } from "./run-arguments.ts";
import { flowPath } from "./shipped-flow.ts";

const ID = "a run's id, or enough of its start";
const OWN_FLOW = "the run's flow, when no server is running and it is not a shipped one";

function withCaller(command: Command): Command {
  return command
    .option("--number <number>", "the caller's number; for a placed call, the one that was rung", phoneNumber)
    .option("--identity <id>", "whom the flow verified the caller as", (text) => someText(text).trim());
}

function withFilters(command: Command): Command {
  return withCaller(command)
    .addOption(new Option("--status <status>").choices(["active", "done", "abandoned", "parked"]))
    .option("--since <time>", "started at or after: 7d, 12h, 30m, 2026-01-31 or 2026-01-31T09:00Z", moment)
    .option("--until <time>", "started before", moment);
}

/** Loads a command's code when it is run. False from it is a failure that it has explained. */
export function lazy<TArgs extends unknown[]>(
  load: () => Promise<(...args: TArgs) => Promise<unknown>>,
): (...args: TArgs) => Promise<void> {
  return async (...args) => {
    // A reader such as `head` may stop early.
    process.stdout.on("error", () => {});
    try {
      if ((await (await load())(...args)) === false) process.exitCode = 1;
    } catch (error) {
      // A flow's error can quote the caller.
      const message = messageOf(error).split("\n").map(printable).join("\n");
      throw Object.assign(error instanceof Error ? error : new Error(), { message });
    }
  };
}

export function addRunCommands(program: Command): void {
  const ids = (id: string, earlier: string[] = []): string[] => [...earlier, runId(id)];
  const ofFlow = (): Option => new Option("--flow <name>", "only this flow's runs").argParser(flowName);
  const runs = program.command("runs").description("list, show, export, unpark and erase runs");

  withFilters(runs.command("list", { isDefault: true }).addOption(ofFlow()))
    .description("list runs, newest first")
    .option("--limit <count>", "how many, up to 200", count(200), 50)
    .option("--before <id>", "those after this run in the list", runId)
    .option("--json", "print { runs, next }")
    .action(lazy(async () => (await import("./runs.ts")).listRuns));

  runs
    .command("show")
    .description("show a run step by step, with its open work")
    .argument("<id>", ID, runId)
    .option("--json", "print the run as it is exported")
    .action(lazy(async () => (await import("./runs.ts")).showRun));

  withFilters(runs.command("export").addOption(ofFlow()))
    .description("write the audit trail")
    .argument("[id...]", `${ID}; with none, every run that the filters match`, ids)
    .addOption(
      new Option("--format <format>", "by default jsonl, or csv for a .csv file").choices(["jsonl", "csv"]),
    )
    .option("--out <file>", "in place of standard output", someText)
    .action(lazy(async () => (await import("./export-runs.ts")).exportRuns));

  runs
    .command("retry")
    .description("give a parked run's open effects one more attempt, under the same keys")
    .argument("<id>", ID, runId)
    .option("--flow <path>", OWN_FLOW, flowPath)
    .addOption(registryOption())
    .action(lazy(async () => (await import("./unpark-run.ts")).retryRun));

  runs
    .command("settle")
    .description("tell a parked run how its effect ended")
    .argument("<id>", ID, runId)
    .option("--effect <key>", "needed when several were open", someText)
    .option("--done <json>", "it happened, and this is its output", json)
    .option("--failed <message>", "it did not happen", someText)
    .option("--flow <path>", OWN_FLOW, flowPath)
    .addOption(registryOption())
    .action(lazy(async () => (await import("./unpark-run.ts")).settleRun));

  withCaller(runs.command("erase").addOption(ofFlow()))
    .description("erase one caller's runs, with their forks")
    .option("--include-parked", "parked runs too, giving up on their open work")
    .option("--yes", "do it; without this, it only shows what it would erase")
    .action(lazy(async () => (await import("./erase-runs.ts")).eraseRuns));

  const replay = withFilters(
    program
      .command("replay")
      .description("rebuild a run from its journal with no effect run, or try stored runs on a changed flow")
      .argument("[id...]", ID, ids)
      .option("--flow <path>", "the run's flow; repeat it for each version", (path, all: string[] = []) => [
        ...all,
        flowPath(path),
      ])
      .addOption(registryOption())
      .option("--to <step>", "stop at this step", count())
      .option("--fork", "start a new run there, with effects off")
      .option("--effects", "let the fork's effects really run")
      .option("--from <file>", "read the runs from a JSONL export, in place of the database", someText)
      .option("--json", "print the result as JSON")
      .optionsGroup("The release gate:")
      .option("--against <flow>", "exit with 1 if this flow would have acted otherwise in any run", flowPath)
      .option("--strict", "the whole state must be the same too, and every open run have an upgrade")
      .option("--allow-empty", "pass when there is no run to replay")
      .option("--limit <count>", "only the newest runs", count()),
  ).action(lazy(async () => (await import("./replay.ts")).replayCommand));

  for (const command of runs.commands) refuseRepeats(command);
  refuseRepeats(replay, "flow");
}
