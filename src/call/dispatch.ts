import { CHANGE_LANGUAGE } from "../core/language-change.ts";
import { callTool, currentState, type Exchange, type Origin } from "../membrane/membrane.ts";
import type { Parts } from "./parts.ts";
import type { ToolCall, ToolResult, VoiceSession } from "./voice-model.ts";

const MAX_CALLS_IN_REPLY = 8;

/** Every call gets exactly one output. None runs once `mayRun` is false: the caller may be saying "no, wait". */
export async function toolCalls(
  parts: Parts,
  session: VoiceSession,
  calls: ToolCall[],
  origin: Origin,
  mayRun: () => boolean,
): Promise<Exchange[]> {
  const { run, clock, watcher } = parts;
  const exchanges: Exchange[] = [];
  let { turn } = origin;
  for (const [index, call] of calls.entries()) {
    let exchange: Exchange;
    if (index < MAX_CALLS_IN_REPLY && mayRun()) {
      const fresh = turn === run.view.turn;
      const work = { correlationId: origin.correlationId, since: clock.now() };
      exchange = await callTool(run, call, { ...origin, turn });
      watcher?.toolCalled(work, exchange);
      const output = show(parts, "model", exchange);
      // It is the same question in other words, so the rest of the sentence still answers it.
      if (fresh && output.success && exchange.args.action === CHANGE_LANGUAGE && run.view.turn === turn + 1)
        turn += 1;
      if (call.name === "take_action" && output.reason === "unavailable") sayUnavailable(parts);
    } else {
      const hint =
        "This was not run. Take in what the caller has said, and call it again if it still applies.";
      exchange = {
        tool: call.name,
        args: {},
        output: { success: false, reason: "stale", hint, ...currentState(run.view) },
      };
    }
    session.tell({ from: "tool", callId: call.id, output: exchange.output });
    exchanges.push(exchange);
  }
  return exchanges;
}

/** In our own words, as a model cannot be trusted to say that nothing was done. */
function sayUnavailable({ floor, run }: Parts): void {
  floor.owesResult = false;
  if (run.inDoubt || floor.lines.includes(run.language.lines.unavailable)) return;
  floor.queueLine(run.language.lines.unavailable);
  if (!floor.question.reading) floor.askAgain();
}

export function afterDispatch({ floor, run }: Parts): void {
  // The membrane has waited for a quick effect already, so a holding line is due at once.
  floor.question.settled = true;
  // Asking again would let the caller cancel something that may have been done.
  if (run.inDoubt) floor.leave(run.language.lines.parked, "server_error");
}

export function show(
  { emit }: Parts,
  source: "model" | "keypad",
  { tool, args, output }: Exchange,
): ToolResult {
  const { success = true, reason, hint } = output;
  emit({ type: "tool", source, tool, args, accepted: success, reason, hint });
  return output;
}
