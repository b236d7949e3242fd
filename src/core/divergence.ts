import { digestOf, stateHash } from "./digest.ts";
import type { JournalEntry } from "./entry.ts";
import type { Input, Verdict } from "./input.ts";
import { leavesOf, type Snapshot } from "./snapshot.ts";

export interface Difference {
  /** `journal`: a step is missing or out of place. `snapshot`: a part of a stored snapshot other than its context. */
  what: "journal" | "verdict" | "state" | "commands" | "context" | "snapshot" | "hash";
  /** Which field, or which kind of command. */
  field?: string;
  recorded: unknown;
  replayed: unknown;
}

/** The first step that does not come out as it was journalled. */
export interface Divergence {
  seq: number;
  /** Missing when the step itself is. */
  input?: Input;
  stateBefore?: string | null;
  differences: Difference[];
  hint?: string;
}

export function differing(
  what: Difference["what"],
  recorded: unknown,
  replayed: unknown,
  field?: string,
): Difference[] {
  if (digestOf(recorded ?? null) === digestOf(replayed ?? null)) return [];
  return [{ what, ...(field && { field }), recorded: recorded ?? null, replayed: replayed ?? null }];
}

export function verdictName(verdict: Verdict): string {
  return verdict.accepted ? "accepted" : verdict.reason;
}

/** The step that should be at the first place where the journal has another, or none. */
export function gapIn(entries: readonly JournalEntry[], length: number): Divergence | undefined {
  const index = entries.findIndex(
    ({ seq, input }, at) => seq !== at + 1 || (at === 0 && input.kind !== "start"),
  );
  if (index < 0 && entries.length >= Math.max(length, 1)) return undefined;
  const seq = (index < 0 ? entries.length : index) + 1;
  return {
    seq,
    differences: [{ what: "journal", recorded: entries[index]?.seq ?? null, replayed: seq }],
    hint: `Step ${seq} is missing from the journal, or out of place.`,
  };
}

/** A later release may give a command more fields, so only those that were recorded count. */
function commandsAsRecorded(recorded: JournalEntry, replayed: JournalEntry): object[] {
  return replayed.commands.map((command, index) => {
    const old = recorded.commands[index];
    if (old?.kind !== command.kind) return command;
    return Object.fromEntries(Object.entries(command).filter(([field]) => field in old));
  });
}

/** Format 1 has no hash, and its commands and its verdicts on facts followed other rules. */
export function entryDifferences(recorded: JournalEntry, replayed: JournalEntry): Difference[] {
  const verdict = differing("verdict", verdictName(recorded.verdict), verdictName(replayed.verdict));
  const state = differing("state", recorded.stateAfter, replayed.stateAfter);
  if (!recorded.hash) return [...(recorded.input.kind === "action" ? verdict : []), ...state];
  const plain = [
    ...verdict,
    ...differing("state", recorded.stateBefore, replayed.stateBefore, "before"),
    ...(state.length > 0 ? state : differing("state", recorded.entered, replayed.entered, "entered")),
    ...differing("commands", recorded.commands, commandsAsRecorded(recorded, replayed)),
  ];
  return plain.length > 0 ? plain : differing("hash", recorded.hash, replayed.hash);
}

export function contextDifferences({ context: old }: Snapshot, { context: now }: Snapshot): Difference[] {
  return Object.keys({ ...old, ...now }).flatMap((field) =>
    differing("context", old[field], now[field], field),
  );
}

export function snapshotDifferences(recorded: Snapshot, replayed: Snapshot): Difference[] {
  const hash = differing("hash", stateHash(recorded), stateHash(replayed));
  if (hash.length === 0) return [];
  const parts = (it: Snapshot): Record<string, unknown> => ({
    status: it.status,
    turn: it.turn,
    caller: it.caller,
    effects: Object.entries(it.effects).map(([key, { input }]) => [key, input]),
    timers: Object.entries(it.timers).map(([key, { dueAt }]) => [key, dueAt]),
  });
  const [old, now] = [parts(recorded), parts(replayed)];
  const found = [
    ...differing("state", leavesOf(recorded.value).join(","), leavesOf(replayed.value).join(",")),
    ...contextDifferences(recorded, replayed),
    ...Object.keys(old).flatMap((field) => differing("snapshot", old[field], now[field], field)),
  ];
  return found.length > 0 ? found : hash;
}
