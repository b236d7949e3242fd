import type { JournalEntry } from "../core/entry.ts";
import { attemptOf, type Snapshot } from "../core/snapshot.ts";
import type { RunRecord } from "../store/run-source.ts";
import { table, timeOf } from "./print.ts";
import { commandWords, evidenceWords, inputWords } from "./step-words.ts";

const INDENT = " ".repeat(25);

/** What a run is waiting for. A parked run's is what was put aside. */
export function openWork(snapshot: Snapshot): string[][] {
  const { approval, graceEndsAt, parked } = snapshot;
  const { effects, timers } = parked ?? snapshot;
  const rows = [
    ...Object.entries(effects).map(([key, open]) => [
      "Effect",
      `${key}, attempt ${attemptOf(open)}, with ${JSON.stringify(open.input)}`,
    ]),
    ...Object.entries(timers).map(([key, { dueAt }]) => ["Timer", `${key}, due at ${timeOf(dueAt)}`]),
  ];
  if (approval) {
    const { title, details, permission } = approval;
    rows.push(["Approval", `${title} ${JSON.stringify(details)}, from an operator with "${permission}"`]);
  }
  if (graceEndsAt !== undefined) rows.push(["Stream", `none; the call ends at ${timeOf(graceEndsAt)}`]);
  return rows;
}

function whyParked({ journal }: RunRecord): string {
  const since = journal.findLastIndex(({ input, verdict }) => input.kind === "unpark" && verdict.accepted);
  const cause = journal.find(
    ({ input, verdict }, index) =>
      !verdict.accepted &&
      ["flow_error", "outcome_unknown", "needs_consent"].includes(verdict.reason) &&
      !["action", "lookup", "decision", "unpark", "upgrade"].includes(input.kind) &&
      index > since,
  );
  return cause && !cause.verdict.accepted
    ? `at step ${cause.seq}: ${cause.verdict.hint}`
    : "see its last steps";
}

function standing(run: RunRecord): string[][] {
  const { id, status, snapshot, journal } = run;
  if (status === "active" && !journal.at(-1)?.hash)
    return [["Left open", "by an earlier release. Nothing takes it up, so look by hand at its open work."]];
  if (status !== "parked") return [];
  const next = snapshot.parked
    ? `ringfence runs retry ${id}, or ringfence runs settle ${id}`
    : "An earlier release parked it, so it cannot go on.";
  return [
    ["Parked", whyParked(run)],
    ["Next", next],
  ];
}

function stepLines({ seq, input, verdict, stateBefore, stateAfter, commands }: JournalEntry): string[] {
  const details = [
    input.reason && `why: ${input.reason}`,
    input.earlier && `rang back after run ${input.earlier.runId}`,
    !verdict.accepted && `${verdict.reason}: ${verdict.hint}`,
    !verdict.accepted &&
      input.kind === "action" &&
      input.evidence &&
      `answer: ${evidenceWords(input.evidence)}`,
    ...commands
      .filter((it) => !(it.kind === "stop_timer" && input.kind === "timer" && it.key === input.key))
      .flatMap(commandWords),
    stateAfter !== stateBefore && `now in ${stateAfter}`,
  ];
  return [
    `${String(seq).padStart(4)}  ${timeOf(input.at).slice(11, 19)}  ${input.source.padEnd(9)}${verdict.accepted ? "" : "[refused] "}${inputWords(input)}`,
    ...details.flatMap((line) => (line ? [`${INDENT}  ${line}`] : [])),
  ];
}

export function describeRun(run: RunRecord): string[] {
  const { call, snapshot, forkedFrom, journal } = run;
  const placed = snapshot.opening?.call.direction === "outbound" ? "placed " : "";
  const head = [
    ["Run", run.id],
    ["Flow", `${run.flow} version ${run.flowVersion}`],
    ["Status", `${run.status}, in ${run.state}`],
    call && [
      "Call",
      `${placed}from ${call.from || "unknown"} to ${call.to || "unknown"} (${call.carrier} ${call.callId})`,
    ],
    forkedFrom && ["Fork of", `${forkedFrom}, with effects ${snapshot.recorded ? "off" : "on"}`],
    snapshot.parent && ["Child of", `${snapshot.parent.runId}, as ${snapshot.parent.key}`],
    snapshot.result &&
      (snapshot.result.status === "done"
        ? ["Output", JSON.stringify(snapshot.result.output)]
        : ["Failed", snapshot.result.error]),
    snapshot.identities && ["Identity", snapshot.identities.join(", ")],
    ["Context", JSON.stringify(snapshot.context)],
    ...openWork(snapshot),
    ...standing(run),
  ];
  const dayOf = (entry: JournalEntry | undefined): string =>
    entry ? timeOf(entry.input.at).slice(0, 10) : "";
  return [
    ...table(head.filter((row) => Array.isArray(row))),
    ...journal.flatMap((entry, index) => [
      ...(dayOf(entry) === dayOf(journal[index - 1]) ? [] : ["", `${dayOf(entry)} (UTC)`]),
      ...stepLines(entry),
    ]),
  ];
}
