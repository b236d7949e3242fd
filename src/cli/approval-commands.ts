import type { Command } from "commander";
import type { DecideOptions } from "./decide.ts";
import { registryOption } from "./registry-option.ts";
import { refuseRepeats, runId } from "./run-arguments.ts";
import { flowPath } from "./shipped-flow.ts";

interface Printing {
  json?: boolean;
}

const CAN = "any of approve, view, administer and those that a flow names, with commas between";
const JSON_FLAG = ["--json", "print the API's answer"] as const;

const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((it) => it.trim()),
];

export function addApprovalCommands(program: Command): void {
  program
    .command("approvals")
    .description("list the requests that wait for an operator, oldest first")
    .option("--json", "print only { approvals }")
    .action(async ({ json }: Printing) => (await import("./approvals.ts")).listApprovals(json));

  for (const verb of ["approve", "deny"] as const) {
    const command = program
      .command(verb)
      .description(`${verb} a run's request, as the operator whose token is in OPERATOR_TOKEN`)
      .argument("<run>", "the run's id, or enough of its start", runId)
      .option("--digest <digest>", "of the request that you have read; its first 12 characters are enough")
      .option("--note <text>", "for the journal")
      .option(
        "--flow <path>",
        "the run's flow, if it is not a shipped one and no server is running",
        flowPath,
      )
      .addOption(registryOption())
      .option(...JSON_FLAG)
      .action(async (run: string, options: DecideOptions) =>
        (await import("./decide.ts")).decide(verb, run, options),
      );
    refuseRepeats(command);
  }

  const operators = program.command("operators").description("manage who may approve, deny and use the API");
  const code = (): Promise<typeof import("./operators.ts")> => import("./operators.ts");
  const change = (verb: string, description: string): Command =>
    operators
      .command(verb)
      .description(description)
      .argument("<name>", "what journals call them")
      .option(...JSON_FLAG);
  change("add", "add an operator, and print their token")
    .option("--can <permissions>", `${CAN} (default: approve)`, list)
    .action(async (name: string, { can, json }: Printing & { can?: string[] }) =>
      (await code()).changeOperator("/operators", "POST", { name, permissions: can }, json),
    );
  const pathOf = (name: string): string => `/operators/${encodeURIComponent(name)}`;
  change("permit", "replace an operator's permissions")
    .requiredOption("--can <permissions>", CAN, list)
    .action(async (name: string, { can, json }: Printing & { can: string[] }) =>
      (await code()).changeOperator(pathOf(name), "PATCH", { permissions: can }, json),
    );
  change("rotate", "revoke an operator's token, and print a new one").action(
    async (name: string, { json }: Printing) =>
      (await code()).changeOperator(`${pathOf(name)}/rotate`, "POST", undefined, json),
  );
  change("remove", "revoke an operator's token, and retire their name").action(
    async (name: string, { json }: Printing) =>
      (await code()).changeOperator(pathOf(name), "DELETE", undefined, json),
  );
  operators
    .command("list")
    .description("list the operators, removed ones included")
    .option("--json", "print only { operators }")
    .action(async ({ json }: Printing) => (await code()).listOperators(json));
}
