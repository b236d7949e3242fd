import { createReadStream } from "node:fs";
import { join, parse } from "node:path";
import { buffer } from "node:stream/consumers";
import { pino } from "pino";
import { evaluate, type Report } from "../agents/eval/evaluate.ts";
import { readGoals } from "../agents/eval/goals.ts";
import { resolveModel } from "../agents/model.ts";
import type { Cost } from "../api/cost.ts";
import { messageOf } from "../core/errors.ts";
import { MAX_DEFINITION_BYTES } from "../data/limits.ts";
import { systemClock } from "../host/clock.ts";
import { readSettings } from "../server/settings.ts";
import { openDatabase } from "../store/open-database.ts";
import { requireCaller } from "./chat.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow, locate, shownPath } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { print, printJson, table } from "./print.ts";
import { printable } from "./printable.ts";
import { costWords } from "./progress.ts";
import { UsageError } from "./usage-error.ts";

export interface EvalOptions {
  tries: number;
  threshold: number;
  callerModel?: string;
  registry?: string;
  json?: boolean;
}

const EXIT_CODES = { passed: 0, failed: 1, undecided: 2 };

function goalsBeside(flowName: string): string {
  const { dir, name } = parse(locate(flowName));
  return shownPath(join(dir, name === "flow" || name === "index" ? "goals.yaml" : `${name}.goals.yaml`));
}

function bytesOf(file: string): Promise<Uint8Array> {
  // One byte past the limit shows that a file is too large, however large it is.
  return buffer(createReadStream(file, { end: MAX_DEFINITION_BYTES })).catch((error: unknown) => {
    const missing = Object(error).code === "ENOENT";
    throw new UsageError(
      missing
        ? `There is no goals file ${file}. Write it, or name another after the flow.`
        : `${file} cannot be read: ${messageOf(error)}`,
    );
  });
}

function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

function price({ dollars, unpriced }: Cost): string {
  return unpriced > 0 ? "no price" : `$${dollars.toFixed(4)}`;
}

function reportLines({ goals, cost, threshold, result }: Report): string[] {
  const rows = goals.map(({ name, passed, failed, errors, passRate, cost }) => [
    name,
    `${passed} of ${passed + failed}`,
    passRate === null ? "none" : percent(passRate),
    String(errors),
    price(cost.agent),
    price(cost.caller),
  ]);
  const below = goals.filter(({ passRate }) => passRate !== null && passRate < threshold);
  const verdicts = {
    passed: `✓ Every goal reached ${percent(threshold)}.`,
    failed: `✗ Below ${percent(threshold)}: ${below.map(({ name }) => name).join(", ")}.`,
    undecided: "✗ A goal could not be judged, as a model failed in each of its tries.",
  };
  return [
    ...table([["GOAL", "PASSED", "RATE", "ERRORS", "AGENT", "CALLER"], ...rows]),
    "",
    `agent   ${costWords(cost.agent)}`,
    `caller  ${costWords(cost.caller)}`,
    verdicts[result],
  ];
}

/** Gives the exit code. */
export async function evaluateFlow(
  flowName: string,
  goalsFile: string | undefined,
  { tries, threshold, callerModel, registry, json }: EvalOptions,
): Promise<number> {
  const environment = { LOG_LEVEL: "warn", ...loadEnvironment() };
  const { models: agent, logLevel } = readSettings(environment);
  const flow = await loadFlow(flowName, await registryAt(registry));
  requireCaller(flow);
  const file = goalsFile ?? goalsBeside(flowName);
  const goals = readGoals(await bytesOf(file), file, flow);
  resolveModel(agent);
  const provider = (model = ""): string | undefined => model.split("/")[0];
  if (callerModel && !agent.baseUrl && !/^[^/]+\/./.test(callerModel))
    throw new UsageError("--caller-model names no provider. Write it as provider/model.");
  // One provider is never sent another's key.
  const sameServer = agent.baseUrl || provider(callerModel) === provider(agent.model);
  const caller = callerModel
    ? { ...agent, model: callerModel, apiKey: sameServer ? agent.apiKey : undefined }
    : agent;

  const stage = {
    flow,
    models: { agent, caller },
    newDatabase: () => openDatabase({}, systemClock),
    clock: systemClock,
    log: pino({ level: logLevel, base: null }, process.stderr),
  };
  const report = await evaluate(stage, goals, {
    tries,
    threshold,
    onTry: ({ name }, count, { result, reasons }) =>
      console.error(printable([`${name}, try ${count} of ${tries}: ${result}.`, ...reasons].join(" "))),
  });
  if (json) printJson(report);
  else print(reportLines(report));
  return EXIT_CODES[report.result];
}
