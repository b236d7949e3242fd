import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "../core/errors.ts";
import type { RunFilter } from "../store/run-search.ts";
import { EXPORT_FORMAT, type RunRecord, type RunSource } from "../store/run-source.ts";
import { UsageError } from "./usage-error.ts";

const MAX_MEGABYTES = 256;

const fields = z.record(z.string(), z.unknown());
const open = z.record(z.string(), fields);
const snapshot = z.object({
  value: z.union([z.string(), fields]),
  context: fields,
  effects: open,
  timers: open,
});

/** What is read before a step is taken. An input that makes no sense beyond this shows as a divergence. */
const shape = z.object({
  id: z.guid(),
  flow: z.string(),
  flowVersion: z.int(),
  status: z.string(),
  startedAt: z.iso.datetime({ offset: true }),
  seq: z.int().min(1),
  snapshot,
  journal: z.array(
    z.object({
      seq: z.int(),
      input: z
        .looseObject({ kind: z.string(), at: z.number(), source: z.string() })
        .refine(
          (it) => it.kind !== "upgrade" || snapshot.safeParse(it.before).success,
          "it lacks its snapshot",
        ),
      verdict: z.object({ accepted: z.boolean() }),
      stateAfter: z.string(),
      entered: z.array(z.string()),
      commands: z.array(z.object({ kind: z.string() })),
    }),
  ),
});

function textOf(path: string): string {
  try {
    if (statSync(path).size > MAX_MEGABYTES * 2 ** 20)
      throw new Error(`it is over ${MAX_MEGABYTES} MB. Export fewer runs`);
    const bytes = readFileSync(path);
    // Windows PowerShell's `>` writes UTF-16.
    const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0] ?? "utf-8";
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    const mend = Object(error).code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? " Save it as UTF-8." : "";
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}.${mend}`);
  }
}

function recordIn(line: string, place: string): RunRecord {
  const unusable = (why: string): UsageError =>
    new UsageError(
      `${place} ${why}. Each line must be a whole run, from: ringfence runs export --format jsonl`,
    );
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw unusable("is not whole JSON");
  }
  const { format } = Object(json);
  if (format > EXPORT_FORMAT)
    throw new UsageError(`${place} was written by a newer Ringfence. Use that version.`);
  if (format !== EXPORT_FORMAT) throw unusable("is not a run");
  const [issue] = shape.safeParse(json).error?.issues ?? [];
  if (issue) throw unusable(`has a bad ${issue.path.join(".")} (${issue.message})`);
  return json as RunRecord;
}

function matches(
  run: RunRecord,
  { flow, status, number, identity, since, until, prefix }: RunFilter,
): boolean {
  const call = run.snapshot.opening?.call ?? run.call;
  const caller = run.snapshot.opening?.call.direction === "outbound" ? call?.to : call?.from;
  return [
    !flow || run.flow === flow,
    !status || run.status === status,
    !number || caller === number,
    !identity || run.snapshot.identities?.includes(identity),
    !since || Date.parse(run.startedAt) >= Date.parse(since),
    !until || Date.parse(run.startedAt) < Date.parse(until),
    !prefix || run.id.replaceAll("-", "").startsWith(prefix.replaceAll("-", "")),
  ].every(Boolean);
}

/** The runs in a JSONL export, newest first. Of two copies of a run, the later state counts. */
export function fileSource(path: string): RunSource {
  const records = new Map<string, RunRecord>();
  for (const [index, line] of textOf(path)
    .split(/\r\n?|\n/)
    .entries()) {
    // This also drops the byte order mark of a second file that was joined on.
    if (line.trim() === "") continue;
    const record = recordIn(line.trim(), `${path}, line ${index + 1},`);
    if (record.seq > (records.get(record.id)?.seq ?? 0)) records.set(record.id, record);
  }
  // Exports that were joined are in no order, and --limit means the newest.
  const sorted = [...records.values()].sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
  return {
    async list(filter, { limit, before }) {
      const found = sorted.filter((run) => matches(run, filter));
      const end = Number(before ?? 0) + limit;
      return { runs: found.slice(end - limit, end), next: end < found.length ? String(end) : null };
    },
    record: async (id) => records.get(id),
  };
}
