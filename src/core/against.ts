import type { Command } from "./advance.ts";
import {
  type Difference,
  type Divergence,
  differing,
  gapIn,
  snapshotDifferences,
  verdictName,
} from "./divergence.ts";
import type { JournalEntry } from "./entry.ts";
import { messageOf } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { Input } from "./input.ts";
import { laterContext, retake, upgradeIn } from "./replay.ts";
import { leavesOf, type Snapshot } from "./snapshot.ts";
import { step } from "./step.ts";
import { versionsTaken } from "./upgrade.ts";
import { viewOf } from "./view.ts";

const COMPARED = ["effects", "timers", "call", "consent"] as const;

/** What a command does to the world, without the keys and words that may change freely. */
function deedOf(command: Command, at: number): [(typeof COMPARED)[number], object] | undefined {
  switch (command.kind) {
    case "start_effect": {
      const { name, input, saga } = command;
      return ["effects", { name, step: saga?.step, undo: saga?.failure && true, input }];
    }
    case "start_timer":
      return ["timers", { ms: command.dueAt - at }];
    case "transfer":
      return ["call", { transfer: command.target, to: command.to }];
    case "hang_up":
      return ["call", { hangUp: command.cause }];
    case "grant_consent":
      return ["consent", { action: command.action, effects: command.effects }];
    default:
      return undefined;
  }
}

function behaviourDifferences(recorded: JournalEntry, replayed: JournalEntry): Difference[] {
  const deeds = ({ commands, input }: JournalEntry, group: string): object[] =>
    commands.flatMap((command) => {
      const deed = deedOf(command, input.at);
      return deed?.[0] === group ? [deed[1]] : [];
    });
  // Format 1 judged the other facts by other rules.
  const judged = recorded.hash || ["action", "lookup", "heard"].includes(recorded.input.kind);
  return [
    ...(judged ? differing("verdict", verdictName(recorded.verdict), verdictName(replayed.verdict)) : []),
    ...differing("state", recorded.stateAfter, replayed.stateAfter),
    ...COMPARED.flatMap((it) => differing("commands", deeds(recorded, it), deeds(replayed, it), it)),
  ];
}

/** A new line of speech renumbers the turns, and a new title changes an approval's digest. Neither makes an input late. */
function timely({ input, verdict }: JournalEntry, now: Snapshot): Input {
  const late = ["stale", "late"].includes(verdictName(verdict));
  if ("turn" in input) return { ...input, turn: late ? -1 : now.turn };
  if (input.kind === "decision" && !late) return { ...input, digest: now.approval?.digest ?? "" };
  return input;
}

function hintFor(
  flow: Flow,
  before: Snapshot | undefined,
  { input, verdict }: JournalEntry,
): string | undefined {
  if (verdict.accepted) return undefined;
  if (input.kind !== "heard" || !before) return verdict.hint;
  const text = viewOf(flow, before).readBack?.text;
  return text ? `The required text is now "${text}"` : "The state no longer has a required text.";
}

/**
 * What would come of an open run if `flow` took it over now: nothing if that works or is not needed, `stranded`
 * if the flow has no upgrade from its version, and otherwise how the upgrade fails.
 */
export function takeover(
  flow: Flow,
  { flowVersion: from, seq, snapshot: before }: { flowVersion: number; seq: number; snapshot: Snapshot },
  last: JournalEntry | undefined,
): Divergence | "stranded" | undefined {
  const open = ["active", "parked"].includes(before.status) || Object.keys(before.effects).length > 0;
  // Nothing takes up a run of format 1.
  if (!open || !last?.hash || from === flow.version) return undefined;
  if (!versionsTaken(flow).includes(from)) return "stranded";
  const { at, correlationId } = last.input;
  const envelope = { id: "upgrade", at, source: "server", reason: "", correlationId } as const;
  const input: Input = { kind: "upgrade", from, to: flow.version, before, ...envelope };
  const { verdict } = step(flow, before, input);
  if (verdict.accepted) return undefined;
  const hint = `The upgrade from version ${from} fails. ${verdict.hint}`;
  return { seq: seq + 1, input, stateBefore: leavesOf(before.value).join(","), differences: [], hint };
}

/**
 * Feeds a run's inputs to a changed flow, and gives the first step at which the flow would have acted otherwise.
 * With `strict`, the whole state must be the same too.
 */
export function against(
  flow: Flow,
  stored: { seq: number; snapshot: Snapshot },
  entries: readonly JournalEntry[],
  strict = false,
): Divergence | undefined {
  const gap = gapIn(entries, stored.seq);
  if (gap) return gap;
  // What came before a run's last upgrade was another version's doing, and has been replaced already.
  const upgrade = entries.map(upgradeIn).findLast(Boolean);
  const resumed = upgrade && upgrade.from < flow.version && versionsTaken(flow).includes(upgrade.from);
  const first = resumed ? entries.findIndex(({ input }) => input === upgrade) : 0;
  let snapshot = resumed ? upgrade.before : undefined;

  for (const [index, entry] of entries.entries()) {
    const { seq, input, stateBefore } = entry;
    if (index < first || (input.kind === "upgrade" && index > first)) continue;
    const fed =
      input.kind === "upgrade" ? { ...input, to: flow.version } : snapshot ? timely(entry, snapshot) : input;
    try {
      const taken = retake(flow, snapshot, { seq, input: fed });
      const differences = behaviourDifferences(entry, taken.entry);
      if (strict && differences.length === 0 && entry.hash && entry.hash !== taken.entry.hash) {
        differences.push(
          ...differing("hash", entry.hash, taken.entry.hash),
          ...laterContext(flow, taken.snapshot, entries.slice(index + 1), stored.snapshot),
        );
      }
      if (strict && differences.length === 0 && seq === stored.seq)
        differences.push(...snapshotDifferences(stored.snapshot, taken.snapshot));
      if (differences.length > 0)
        return { seq, input, stateBefore, differences, hint: hintFor(flow, snapshot, taken.entry) };
      snapshot = taken.snapshot;
    } catch (error) {
      const differences = differing("state", entry.stateAfter, null);
      return { seq, input, stateBefore, differences, hint: `The flow threw: ${messageOf(error)}` };
    }
  }
  return undefined;
}
