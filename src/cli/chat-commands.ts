import { type Command, Option } from "commander";
import { phoneNumber } from "./arguments.ts";
import type { ChatOptions } from "./chat.ts";
import type { EvalOptions } from "./eval.ts";
import { registryOption } from "./registry-option.ts";
import { count, someText } from "./run-arguments.ts";
import { UsageError } from "./usage-error.ts";

function share(text: string): number {
  const [, figure, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const value = Number(figure) / (percent ? 100 : 1);
  if (value <= 1) return value;
  throw new UsageError(`--threshold takes a share from 0 to 1, such as 0.8 or 80%, and not "${text}".`);
}

export function addChatCommands(program: Command, aboutFlow: string): void {
  program
    .command("chat")
    .description("type to a flow, with the text model in AGENT_MODEL in place of a voice")
    .argument("<flow>", aboutFlow)
    .option("--from <number>", "the caller's number", phoneNumber)
    .option("--to <number>", "the dialled number", phoneNumber)
    .addOption(
      new Option("--transfer <outcome>", "how a transfer ends, as nobody is rung")
        .choices(["answered", "busy", "no_answer", "failed"])
        .default("failed"),
    )
    .addOption(registryOption())
    .action(async (flow: string, options: ChatOptions) => (await import("./chat.ts")).chat(flow, options));

  program
    .command("eval")
    .description("have a model play callers with goals, and judge each chat by its state and effects")
    .argument("<flow>", aboutFlow)
    .argument("[goals]", "a YAML file (default: goals.yaml beside the flow)")
    .option("--tries <count>", "how often each goal is played", count(1_000), 3)
    .option("--threshold <share>", "the pass rate that each goal must reach", share, 1)
    .option("--caller-model <name>", "who plays the callers (default: AGENT_MODEL)", someText)
    .addOption(registryOption())
    .option("--json", "print only the report, as JSON, with each try's transcript")
    .action(async (flow: string, goals: string | undefined, options: EvalOptions) => {
      process.exitCode = await (await import("./eval.ts")).evaluateFlow(flow, goals, options);
    });
}
