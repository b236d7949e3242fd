import { existsSync } from "node:fs";
import { checkFlow, type Report, reportOfProblems } from "../check/check.ts";
import { reportText } from "../check/report-text.ts";
import type { Bounds, Progress } from "../check/search.ts";
import { MachineError } from "../core/errors.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { print, printJson } from "./print.ts";
import { saveTests } from "./save-tests.ts";
import { flowPath } from "./shipped-flow.ts";
import { UsageError } from "./usage-error.ts";

export interface CheckOptions extends Bounds {
  registry?: string;
  saveTests?: string;
  json?: boolean;
}

/** A terminal's line is rewritten, and a log gets a new one less often. Both go to stderr. */
function progressLine(): { show(progress: Progress): void; clear(): void } {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? 200 : 2_000;
  const began = performance.now();
  let shownAt = began;
  const clear = (): void => void (stderr.isTTY && stderr.write("\r\x1b[K"));
  return {
    clear,
    show({ configurations, steps }) {
      if (performance.now() - shownAt < everyMs) return;
      shownAt = performance.now();
      const [found, taken] = [configurations, steps].map((it) => it.toLocaleString("en-US"));
      clear();
      stderr.write(
        `Searching: ${found} configurations, ${taken} steps, ${Math.round((shownAt - began) / 1_000)} s${stderr.isTTY ? "" : "\n"}`,
      );
    },
  };
}

async function reportOn(nameOrPath: string, options: CheckOptions): Promise<Report> {
  const { detours, maxConfigurations, registry } = options;
  const flow = await loadFlow(nameOrPath, await registryAt(registry)).catch((error: unknown) => {
    const misfit = [error, Object(error).cause].find((it) => it instanceof MachineError);
    if (!misfit) throw error;
    return misfit;
  });
  if (flow instanceof MachineError) return reportOfProblems(nameOrPath, flow.problems);
  const progress = progressLine();
  return checkFlow(flow, { detours, maxConfigurations, pause: progress.show }).finally(progress.clear);
}

/** Gives whether the flow is sound. */
export async function check(nameOrPath: string, options: CheckOptions): Promise<boolean> {
  const { saveTests: file, json } = options;
  if (file !== undefined && (existsSync(file) || !/\.[mc]?[jt]s$/.test(file)))
    throw new UsageError(`--save-tests ${file} must name a new .ts or .js file, such as found.test.ts.`);
  // A flow's states can depend on its settings, such as whether there is a person to transfer to.
  loadEnvironment();
  const path = flowPath(nameOrPath);
  const report = await reportOn(path, options);
  if (json) printJson(report);
  else print(reportText(report).split("\n"));
  if (file !== undefined) await saveTests(report, { flow: path, registry: options.registry }, file);
  return report.sound;
}
