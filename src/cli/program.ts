import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { PACKAGE_ROOT } from "../host/package-files.ts";
import { addApprovalCommands } from "./approval-commands.ts";
import { addInput, phoneNumber, ringSeconds } from "./arguments.ts";
import type { CallOptions } from "./call.ts";
import { addCharterCommand } from "./charter-command.ts";
import { addChatCommands } from "./chat-commands.ts";
import type { CheckOptions } from "./check.ts";
import { addDefinitionCommands } from "./definition-commands.ts";
import type { DiagramOptions } from "./diagram.ts";
import type { DialOptions } from "./dial.ts";
import { registryOption } from "./registry-option.ts";
import { count } from "./run-arguments.ts";
import { addRunCommands } from "./run-commands.ts";
import { addRunFlowCommand } from "./run-flow-command.ts";
import { pressTurn, sayTurn, type Turn, wavTurn } from "./turns.ts";

const FLOW =
  "a shipped flow's name (bank, charter, clinic, meal-service, planner, recipe, recipe-review, refund, reminder, survey, verify) or a path";
const CARRIERS = ["twilio", "telnyx"];
const FAILED = 1;

function addCallCommands(program: Command): void {
  program
    .command("serve")
    .description("serve calls and the browser page")
    .argument(
      "<flow...>",
      `${FLOW}; as +15555550100=bank, it answers that dialled number alone; as page=bank, only the console calls it`,
    )
    .addOption(registryOption())
    .option("--watch", "reload a flow when its file is edited (default: with no carrier and no DATABASE_URL)")
    .option("--no-watch", "never reload")
    .action(async (flows: string[], options) => (await import("./serve.ts")).serve(flows, options));

  program
    .command("dial")
    .description("place a real phone call, through the server on PORT or else one that is started for it")
    .argument("<flow>", FLOW)
    .argument("<to>", "the number to ring, such as +15555550142", phoneNumber)
    .option("--from <number>", "the number to call from", phoneNumber)
    .addOption(new Option("--carrier <name>", "needed when both are set up").choices(CARRIERS))
    .option("--input <name=value>", "one of the flow's inputs; repeat it for each", addInput)
    .option("--ring <seconds>", "how long to let it ring (default: 30)", ringSeconds)
    .addOption(registryOption())
    .option("--no-detect-voicemail", "do without the carrier's voicemail detection")
    .option("--json", "print only { runId, callId, carrier, state, cause }")
    .action(async (flow: string, to: string, options: DialOptions) => {
      if (!(await (await import("./dial.ts")).dial(flow, to, options))) process.exitCode = FAILED;
    });

  const turns: Turn[] = [];
  program
    .command("call")
    .description("place one simulated phone call, take the turns in the order given, and hang up")
    .argument("<flow>", FLOW)
    .option("--say <text>", "a turn spoken by the local voice", (text) => turns.push(sayTurn(text)))
    .option("--wav <file>", "a turn from a WAV file", (file) => turns.push(wavTurn(file)))
    .option("--press <keys>", "a turn on the keypad, such as 6789#", (keys) => turns.push(pressTurn(keys)))
    .option("--from <number>", "the caller's number", phoneNumber)
    .option("--to <number>", "the dialled number", phoneNumber)
    .option("--run <id>", "carry on a fork made by replay --fork, in place of a new run")
    .addOption(registryOption())
    .option("--record <file>", "save both sides of the call as a WAV file")
    .addOption(new Option("--carrier <name>", "the carrier to simulate").choices(CARRIERS).default("twilio"))
    .option("--json", "print only { runId, state, path, transcript }")
    .action(async (flow: string, options: CallOptions) =>
      (await import("./call.ts")).call(flow, turns, options),
    );
}

function addCheckCommands(program: Command): void {
  program
    .command("check")
    .description("follow every call that a hostile model could make, and report what is wrong with the flow")
    .argument("<flow>", FLOW)
    .option(
      "--detours <count>",
      "the most in one call (default: 1, or more while the search is small)",
      (text) => (text === "0" ? 0 : count(100)(text)),
    )
    .option("--max-configurations <count>", "where to cut the search short (default: 250000)", count())
    .option("--save-tests <file>", "save the calls that fail as a new vitest file")
    .addOption(registryOption())
    .option("--json", "print only the report, as JSON")
    .action(async (flow: string, options: CheckOptions) => {
      if (!(await (await import("./check.ts")).check(flow, options))) process.exitCode = FAILED;
    });

  program
    .command("diagram")
    .description("draw a flow's states and transitions")
    .argument("<flow>", FLOW)
    .option("--out <file>", "save it as a .svg or .mmd file, in place of printing it")
    .addOption(new Option("--format <name>", "what to print (default: mermaid)").choices(["mermaid", "svg"]))
    .option("--expand", "also draw the states inside forms and the agenda")
    .addOption(registryOption())
    .action(async (flow: string, options: DiagramOptions) =>
      (await import("./diagram.ts")).diagram(flow, options),
    );
}

/** Each command loads its own code, so that --help and a mistyped flag answer at once. */
export function createProgram(): Command {
  const { version } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")) as {
    version: string;
  };
  const program = new Command("ringfence")
    .description("Phone voice agents with a deterministic core. Settings come from the environment or .env.")
    .version(version)
    .exitOverride();

  program
    .command("init")
    .description("make a project with a typed flow and its test")
    .argument("[folder]", "where to make it", ".")
    .option("--no-install", "write the files, and leave npm install to you")
    .action(async (folder: string, options: { install: boolean }) =>
      (await import("./init/init.ts")).init(folder, options),
    );

  addCallCommands(program);
  addCheckCommands(program);
  addDefinitionCommands(program);
  addRunFlowCommand(program);
  addRunCommands(program);
  addChatCommands(program, FLOW);

  program
    .command("doctor")
    .description("check the settings, the database and the local engine")
    .argument("[flow]", `also check that a flow loads: ${FLOW}`)
    .option("--live", "also have a short real exchange with each configured service")
    .action(async (flow: string | undefined, { live = false }: { live?: boolean }) => {
      if (!(await (await import("./doctor.ts")).doctor(flow, live))) process.exitCode = FAILED;
    });

  addApprovalCommands(program);
  addCharterCommand(program);

  return program;
}
