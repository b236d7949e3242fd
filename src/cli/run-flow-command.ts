import { type Command, Option } from "commander";
import { addInput } from "./arguments.ts";
import { registryOption } from "./registry-option.ts";
import { count, runId } from "./run-arguments.ts";
import type { RunOptions } from "./run-flow.ts";

export function addRunFlowCommand(program: Command): void {
  const ofRun = (flags: string, about: string, ...others: string[]): Option =>
    new Option(flags, about).argParser(runId).conflicts(["input", "new", ...others]);
  program
    .command("run")
    .description("run a flow that has no call, or take up its unfinished run with the same inputs")
    .argument("<flow>", "a shipped flow's name, such as meal-service, or a path")
    .option("--input <name=value>", "one of the flow's inputs; repeat it for each", addInput)
    .option("--new", "start a new run, even if one with these inputs is unfinished")
    .addOption(ofRun("--resume <id>", "take up this run"))
    .addOption(ofRun("--stop <id>", "end this run for good", "resume", "steps"))
    .option("--steps <count>", "pause after this many steps", count())
    .addOption(registryOption())
    .option("--json", "print only { runId, status, state, output, error, cost }, and progress to stderr")
    .action(async (flow: string, options: RunOptions) => {
      process.exitCode = await (await import("./run-flow.ts")).runFlow(flow, options);
    });
}
