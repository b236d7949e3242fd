import type { JournalEntry } from "../../core/entry.ts";
import { isRecord, type Json } from "../../core/json.ts";
import type { ToolCall, Turn } from "../ask.ts";

/** A reply that picked nothing has only a `text`. `turn` is that of the view under which it was made. */
export type Reply = { call: ToolCall | null; text: string; turn: number };

/** A reply that left the machine where it was, with what the model is told of it. */
export type Told = { reply: Reply; result: Json };

const MAX_TURNS = 200;
const IDLE = "Words do nothing here, and that reply cost a step. Call a tool.";

function turnsIn({ input, verdict }: JournalEntry): Turn[] {
  if (!verdict.accepted) return [];
  if (input.kind === "action" && input.source === "model") {
    const args = { action: input.action, params: input.params };
    return [{ call: { name: "take_action", args }, result: { success: true } }];
  }
  const output = input.kind === "effect" && input.outcome.status === "done" && input.outcome.output;
  if (!isRecord(output) || !isRecord(output.plannerTold)) return [];
  const { reply, result } = output.plannerTold as Told;
  if (reply.call) return [{ call: reply.call, result }];
  return [...(reply.text ? [{ assistant: reply.text }] : []), { user: IDLE }];
}

/** The planner's past, from the journal. In the context it would make each path a configuration of its own. */
export function plannerTurns(journal: readonly JournalEntry[]): Turn[] {
  const forgotten = journal.findLastIndex(({ commands }) => commands.some(({ kind }) => kind === "forget"));
  const past = journal.slice(forgotten + 1).flatMap(turnsIn);
  return [{ user: "Begin." }, ...past.slice(-MAX_TURNS)];
}
