import { FRAMING, type TrailFormat, trailLines } from "../runtime/audit-trail.ts";
import type { RunFilter } from "../store/run-search.ts";
import type { RunRecord } from "../store/run-source.ts";
import { openReader } from "./backend.ts";
import { chosenRuns, filterIn, refuseBoth } from "./chosen-runs.ts";
import { counted } from "./print.ts";
import { printable } from "./printable.ts";
import { writeExport } from "./save-file.ts";

interface ExportOptions extends RunFilter {
  format?: TrailFormat;
  out?: string;
}

export async function exportRuns(ids: string[], options: ExportOptions): Promise<void> {
  const { out, format = /\.csv$/i.test(out ?? "") ? "csv" : "jsonl" } = options;
  refuseBoth(ids, options);
  await using source = await openReader();
  let runs = 0;
  async function* records(): AsyncGenerator<RunRecord> {
    for await (const record of chosenRuns(source, ids, filterIn(options))) {
      runs += 1;
      yield record;
    }
  }
  async function* text(): AsyncGenerator<string> {
    yield FRAMING[format].start;
    for await (const line of trailLines(records(), format)) yield printable(line) + FRAMING[format].end;
  }
  if (await writeExport(text(), out))
    console.error(`Exported ${counted(runs, "run")}${out ? ` to ${out}` : ""}.`);
}
