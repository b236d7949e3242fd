import { randomUUID } from "node:crypto";
import { hintIsForCaller } from "../core/input.ts";
import { parseParams } from "../core/values/params.ts";
import { hasSecrets } from "../membrane/conceal.ts";
import { callTool, currentState, type Exchange, type Origin, takeAction } from "../membrane/membrane.ts";
import type { Run } from "../runtime/run.ts";
import { type CallEvent, HIDDEN } from "./call-event.ts";
import type { KeyEntry } from "./key-buffer.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import type { ToolCall, ToolResult, VoiceSession } from "./voice-model.ts";

const MAX_CALLS_IN_REPLY = 8;

/** Takes the model's tool calls and the caller's key entries through the membrane, and reports each. */
export class Dispatch {
  readonly #run: Run;
  readonly #emit: (event: CallEvent) => void;

  constructor(run: Run, emit: (event: CallEvent) => void) {
    this.#run = run;
    this.#emit = emit;
  }

  /** Every call gets exactly one output. None runs once `mayRun` is false: the caller may be saying "no, wait". */
  async toolCalls(
    session: VoiceSession,
    calls: ToolCall[],
    origin: Origin,
    mayRun: () => boolean,
  ): Promise<void> {
    for (const [index, call] of calls.entries()) {
      let output: ToolResult;
      if (index < MAX_CALLS_IN_REPLY && mayRun()) {
        output = this.#show("model", await callTool(this.#run, call, origin));
      } else {
        const hint =
          "This was not run. Take in what the caller has said, and call it again if it still applies.";
        output = { success: false, reason: "stale", hint, ...currentState(this.#run.view) };
      }
      session.tell({ from: "tool", callId: call.id, output });
    }
  }

  /** Gives what to tell the caller when the entry was no good. */
  async keys(
    session: VoiceSession | undefined,
    entry: KeyEntry,
    origin: Origin,
  ): Promise<string | undefined> {
    const { keys, reading } = entry;
    const text = this.#mayBeSecret(entry) ? HIDDEN : keys;
    this.#emit({ type: "transcript", from: "caller", via: "keypad", text });
    if (reading.kind === "meaningless") return STOCK_LINES.wrongKey;

    const { action, params } = reading;
    const request = { id: `keypad:${randomUUID()}`, action, params, reason: "The caller keyed it in." };
    const output = this.#show(
      "keypad",
      await takeAction(this.#run, { ...request, source: "keypad" }, origin),
    );
    const outcome = output.success ? "took" : "refused";
    session?.tell({
      from: "keypad",
      text: `The caller keyed ${text}, and the machine ${outcome} ${action}.`,
    });
    return hintIsForCaller(output.reason) ? output.hint : undefined;
  }

  /** An entry that fits nothing may be an id with the PIN keyed straight after it. */
  #mayBeSecret({ reading }: KeyEntry): boolean {
    const { view, flow } = this.#run;
    if (view.secret) return true;
    if (reading.kind !== "action" || !hasSecrets(flow)) return false;
    return !parseParams(flow.actions.get(reading.action)?.params ?? {}, reading.params).ok;
  }

  #show(source: "model" | "keypad", { tool, args, output }: Exchange): ToolResult {
    const { success = true, reason, hint } = output;
    this.#emit({ type: "tool", source, tool, args, accepted: success, reason, hint });
    return output;
  }
}
