import type { Command } from "commander";
import { MAX_ROUNDS, USUAL_ROUNDS } from "../agents/charter/limits.ts";
import type { CharterOptions } from "./charter.ts";
import { count, refuseRepeats, someText } from "./run-arguments.ts";
import { lazy } from "./run-commands.ts";

export function addCharterCommand(program: Command): void {
  const command = program
    .command("charter")
    .description("have a model turn a written procedure into a data flow, and publish it once approved")
    .argument("<document>", "the procedure, as text or Markdown", someText)
    .option("--registry <file>", "what the flow may use (default: registry.ts beside the document)", someText)
    .option("--name <name>", "the new flow's name (default: the model chooses)", someText)
    .option("--rounds <count>", "the most drafts to ask for", count(MAX_ROUNDS), USUAL_ROUNDS)
    .option("--out <file>", "save the last draft as a new .yaml file", someText)
    .option("--wait", "wait for a decision from the console or another terminal, and do not ask")
    .option("--new", "start a new run, even if one for this document is unfinished")
    .option("--flow <path>", "your own copy of the charter flow", someText)
    .action(
      lazy(async () => async (document: string, options: CharterOptions) => {
        process.exitCode = await (await import("./charter.ts")).charter(document, options);
      }),
    );
  refuseRepeats(command);
}
