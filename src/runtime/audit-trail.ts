import { verdictName } from "../core/divergence.ts";
import type { JournalEntry } from "../core/entry.ts";
import type { Input } from "../core/input.ts";
import { upgradeIn } from "../core/replay.ts";
import type { RunRecord } from "../store/run-source.ts";
import { asText, BEFORE_FORMULA } from "./spreadsheet.ts";

export const TRAIL_FORMATS = ["jsonl", "csv"] as const;

export type TrailFormat = (typeof TRAIL_FORMATS)[number];

/** Excel reads a CSV file as UTF-8 only if it starts with the byte order mark. */
export const FRAMING = { jsonl: { start: "", end: "\n" }, csv: { start: "\ufeff", end: "\r\n" } };

/** What an input is about, in a word that holds nothing of the caller's. */
export function subjectOf(input: Input): string {
  if ("action" in input) return input.action;
  if ("tool" in input) return input.tool;
  if ("decision" in input) return input.decision;
  if ("cause" in input) return input.cause;
  return "key" in input ? input.key : "";
}

const COLUMNS: Record<string, (entry: JournalEntry, run: RunRecord) => unknown> = {
  run_id: (_, run) => run.id,
  flow: (_, run) => run.flow,
  flow_version: ({ seq }, run) =>
    run.journal.slice(seq).map(upgradeIn).find(Boolean)?.from ?? run.flowVersion,
  run_status: (_, run) => run.status,
  carrier: (_, run) => run.call?.carrier,
  call_id: (_, run) => run.call?.callId,
  call_from: (_, run) => run.call?.from,
  call_to: (_, run) => run.call?.to,
  identities: (_, run) => run.snapshot.identities,
  forked_from: (_, run) => run.forkedFrom,
  seq: ({ seq }) => seq,
  at: ({ input }) => new Date(input.at).toISOString(),
  source: ({ input }) => input.source,
  operator: ({ input }) => ("operator" in input ? input.operator : undefined),
  kind: ({ input }) => input.kind,
  subject: ({ input }) => subjectOf(input),
  reason: ({ input }) => input.reason,
  correlation_id: ({ input }) => input.correlationId,
  verdict: ({ verdict }) => verdictName(verdict),
  hint: ({ verdict }) => (verdict.accepted ? undefined : verdict.hint),
  state_before: ({ stateBefore }) => stateBefore,
  state_after: ({ stateAfter }) => stateAfter,
  entered: ({ entered }) => entered,
  input: ({ input }) => input,
  commands: ({ commands }) => commands,
  state_hash: ({ hash }) => hash,
  node: ({ node }) => node,
};

function cell(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "number") return String(value);
  const text =
    typeof value === "string"
      ? value.replace(/\p{Cc}/gu, " ")
      : JSON.stringify(value).replace(BEFORE_FORMULA, "\\u003b");
  return `"${asText(text).replaceAll('"', '""')}"`;
}

/** An export's lines, without their ends: one for each run in JSONL, and one for each step in CSV. */
export async function* trailLines(
  records: AsyncIterable<RunRecord>,
  format: TrailFormat,
): AsyncGenerator<string> {
  if (format === "csv") yield Object.keys(COLUMNS).join(",");
  for await (const run of records) {
    if (format === "jsonl") yield JSON.stringify(run);
    else
      for (const entry of run.journal)
        yield Object.values(COLUMNS)
          .map((column) => cell(column(entry, run)))
          .join(",");
  }
}
