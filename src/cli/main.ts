import { CommanderError } from "commander";
import { FlowError, messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import { createProgram } from "./program.ts";
import { UsageError } from "./usage-error.ts";

const FAILED = 1;
const UNUSABLE_INPUT = 2;

process.env.MASTRA_TELEMETRY_DISABLED ??= "1";
// One missing await in a flow's effect must not end every call on the server.
process.on("unhandledRejection", (error) =>
  console.error("ringfence: a promise was rejected and not awaited.", error),
);

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : UNUSABLE_INPUT;
  } else {
    console.error(`ringfence: ${messageOf(error)}`);
    const unusable = [ConfigError, FlowError, UsageError].some((kind) => error instanceof kind);
    process.exitCode = unusable ? UNUSABLE_INPUT : FAILED;
  }
}
// A flow may have left a timer or a connection of its own open.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
