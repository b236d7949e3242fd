import { randomUUID } from "node:crypto";
import { hintIsForCaller } from "../core/input.ts";
import { isRepair } from "../core/repair.ts";
import { parseParams } from "../core/values/params.ts";
import { hasSecrets } from "../membrane/conceal.ts";
import { callTool, currentState, type Exchange, type Origin, takeAction } from "../membrane/membrane.ts";
import { HIDDEN } from "./call-event.ts";
import type { KeyEntry } from "./key-buffer.ts";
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
): Promise<ToolResult[]> {
  const outputs: ToolResult[] = [];
  for (const [index, call] of calls.entries()) {
    let output: ToolResult;
    if (index < MAX_CALLS_IN_REPLY && mayRun()) {
      output = show(parts, "model", await callTool(parts.run, call, origin));
      if (call.name === "take_action" && output.reason === "unavailable") sayUnavailable(parts);
    } else {
      const hint =
        "This was not run. Take in what the caller has said, and call it again if it still applies.";
      output = { success: false, reason: "stale", hint, ...currentState(parts.run.view) };
    }
    session.tell({ from: "tool", callId: call.id, output });
    outputs.push(output);
  }
  return outputs;
}

/** In our own words, as a model cannot be trusted to say that nothing was done. */
function sayUnavailable({ floor, run }: Parts): void {
  floor.owesResult = false;
  if (run.inDoubt || floor.lines.includes(run.language.lines.unavailable)) return;
  floor.queueLine(run.language.lines.unavailable);
  if (!floor.question.reading) floor.askAgain();
}

export async function takeKeys(parts: Parts, entry: KeyEntry): Promise<void> {
  const { floor, keys, hearing } = parts;
  const { view } = floor;
  const { reading } = entry;
  keys.consume(entry);
  hearing.cutShort();
  floor.owesAnswer = floor.owesResult = false;
  // Keys that come while there is nothing to answer are meant for a later question, even a 0.
  const own = reading.kind === "action" && !isRepair(reading.action);
  if (!own && view.working) return floor.queueLine(parts.run.language.lines.stillHolding);
  if (!own && view.actions.length === 0 && reading.kind === "meaningless") return;
  const complaint = await sendKeys(parts, entry);
  afterDispatch(parts);
  if (complaint === undefined || !floor.listens) return;
  keys.clear();
  floor.queueLine(complaint);
  if (!floor.question.reading) floor.askAgain();
}

export function afterDispatch({ floor, run }: Parts): void {
  // The membrane has waited for a quick effect already, so a holding line is due at once.
  floor.question.settled = true;
  // Asking again would let the caller cancel something that may have been done.
  if (run.inDoubt) floor.leave(run.language.lines.parked, "server_error");
}

/** Gives what to tell the caller when the entry was no good. */
async function sendKeys(parts: Parts, entry: KeyEntry): Promise<string | undefined> {
  const { run, floor, voice, emit } = parts;
  const { view, question, correlationId } = floor;
  const text = mayBeSecret(parts, entry) ? HIDDEN : entry.keys;
  emit({ type: "transcript", from: "caller", via: "keypad", text });
  if (entry.reading.kind === "meaningless") return run.language.lines.wrongKey;

  const { action, params } = entry.reading;
  const request = { id: `keypad:${randomUUID()}`, action, params, reason: "The caller keyed it in." };
  const origin = { turn: view.turn, correlationId, evidence: async () => question.answer.keyEvidence() };
  const { success, reason, hint } = show(
    parts,
    "keypad",
    await takeAction(run, { ...request, source: "keypad" }, origin),
  );
  voice.tell({
    from: "keypad",
    text: `The caller keyed ${text}, and the machine ${success ? "took" : "refused"} ${action}.`,
  });
  if (reason === "unavailable") return run.inDoubt ? undefined : run.language.lines.unavailable;
  if (reason === "needs_consent")
    return question.asksConsent ? run.language.lines.tooSoon : run.language.lines.notNow;
  return hintIsForCaller(reason) ? hint : undefined;
}

/** An entry that fits nothing may be an id with the PIN keyed straight after it, or a PIN keyed too soon. */
function mayBeSecret({ run: { view, flow } }: Parts, { reading }: KeyEntry): boolean {
  if (view.secret) return true;
  if (!hasSecrets(flow)) return false;
  if (reading.kind !== "action") return true;
  return !parseParams(flow.actions.get(reading.action)?.params ?? {}, reading.params).ok;
}

function show({ emit }: Parts, source: "model" | "keypad", { tool, args, output }: Exchange): ToolResult {
  const { success = true, reason, hint } = output;
  emit({ type: "tool", source, tool, args, accepted: success, reason, hint });
  return output;
}
