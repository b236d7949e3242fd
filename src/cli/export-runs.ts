import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { FRAMING, type TrailFormat, trailLines } from "../runtime/audit-trail.ts";
import type { RunFilter } from "../store/run-search.ts";
import type { RunRecord } from "../store/run-source.ts";
import { openReader } from "./backend.ts";
import { chosenRuns, filterIn, refuseBoth } from "./chosen-runs.ts";
import { counted } from "./print.ts";
import { printable } from "./printable.ts";
import { UsageError } from "./usage-error.ts";

interface ExportOptions extends RunFilter {
  format?: TrailFormat;
  out?: string;
}

/** The file appears only when it is whole, so half a trail is never taken for all of it. */
async function save(text: AsyncIterable<string>, path: string): Promise<void> {
  if (existsSync(path) && !statSync(path).isFile())
    throw new UsageError(`--out ${path} is not a plain file.`);
  const partial = `${path}.${randomUUID()}.part`;
  const file = await open(partial, "wx", 0o600).catch((error: unknown) => {
    throw new UsageError(
      `--out ${path} cannot be written (${Object(error).code}). Name a file in a writable folder.`,
    );
  });
  try {
    await pipeline(text, file.createWriteStream());
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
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
  try {
    await (out ? save(text(), out) : pipeline(text(), process.stdout, { end: false }));
  } catch (error) {
    if (Object(error).code === "EPIPE") return;
    throw error;
  }
  console.error(`Exported ${counted(runs, "run")}${out ? ` to ${out}` : ""}.`);
}
