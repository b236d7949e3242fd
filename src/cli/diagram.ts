import { extname } from "node:path";
import { type ChartOptions, chartOf } from "../check/chart.ts";
import { mermaidOf } from "../check/mermaid.ts";
import { loadEnvironment } from "./environment.ts";
import { loadFlow } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { saveFile } from "./save-file.ts";
import { UsageError } from "./usage-error.ts";

type Format = "mermaid" | "svg";

export interface DiagramOptions extends ChartOptions {
  format?: Format;
  out?: string;
  registry?: string;
}

const FORMATS = new Map<string, Format>([
  [".svg", "svg"],
  [".mmd", "mermaid"],
  [".mermaid", "mermaid"],
]);

/** Other endings are refused, so that a slip cannot write over a flow or a README. */
function formatOf({ format, out }: DiagramOptions): Format {
  if (out === undefined) return format ?? "mermaid";
  const implied = FORMATS.get(extname(out).toLowerCase());
  if (!implied) throw new UsageError(`--out ${out} must end in .svg, or in .mmd for Mermaid.`);
  if (format && format !== implied)
    throw new UsageError(`--out ${out} is not a name for --format ${format}. Leave --format out.`);
  return implied;
}

export async function diagram(nameOrPath: string, options: DiagramOptions): Promise<void> {
  const format = formatOf(options);
  // A flow's states can depend on its settings, such as whether there is a person to transfer to.
  loadEnvironment();
  const chart = chartOf(await loadFlow(nameOrPath, await registryAt(options.registry)), options);
  const text = format === "svg" ? await (await import("../check/svg.ts")).svgOf(chart) : mermaidOf(chart);
  if (options.out === undefined) process.stdout.write(text);
  else await saveFile([text], options.out);
}
