import type { Command } from "commander";
import { registryOption } from "./registry-option.ts";
import { count, refuseRepeats, someText } from "./run-arguments.ts";
import { lazy } from "./run-commands.ts";
import { flowPath } from "./shipped-flow.ts";

export function addDefinitionCommands(program: Command): void {
  const publish = program
    .command("publish")
    .description("check a JSON or YAML flow, and give it to new calls as its next version")
    .argument("<file>", "the flow or survey, or its folder", flowPath)
    .addOption(registryOption())
    .option("--json", "print the API's answer")
    .action(lazy(async () => (await import("./publish.ts")).publish));

  const rollback = program
    .command("rollback")
    .description("publish an earlier version again, as the next one")
    .argument("<name>", "the flow's name", someText)
    .argument("<version>", "the version to go back to", count())
    .addOption(registryOption())
    .option("--json", "print the API's answer")
    .action(lazy(async () => (await import("./publish.ts")).rollBack));

  program
    .command("versions")
    .description("list the stored versions of JSON and YAML flows, or print one")
    .argument("[name]", "only this flow's", someText)
    .argument("[version]", "print its document: a number, or latest", (text) =>
      text === "latest" ? text : count()(text),
    )
    .option("--json", "print { flows }, or the version with who published it")
    .action(lazy(async () => (await import("./versions.ts")).versions));

  const answers = program
    .command("answers")
    .description("write a survey's answers as CSV, a row for each run")
    .argument("<survey>", "its name, or its file", someText)
    .option("--out <file>", "in place of standard output", someText)
    .action(lazy(async () => (await import("./answers.ts")).exportAnswers));

  for (const command of [publish, rollback, answers]) refuseRepeats(command);
}
