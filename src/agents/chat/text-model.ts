import { randomUUID } from "node:crypto";
import type { Prices, Usage } from "../../call/cost/usage.ts";
import {
  type Briefing,
  type Message,
  type ReplyListener,
  type ToolCall,
  VoiceError,
  type VoiceListener,
  type VoiceModel,
  type VoiceSession,
  type Words,
} from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import type { ModelAccount, ModelSettings, Spend } from "../../core/text-model.ts";
import type { Clock } from "../../host/clock.ts";
import type { ToolCall as Asked, Turn } from "../ask.ts";
import { askBriefed } from "../briefed.ts";
import { resolveModel } from "../model.ts";
import { ratesOf } from "../usage.ts";
import { persist } from "./persist.ts";
import { BLIP } from "./text-line.ts";

const MAX_TURNS = 200;

/** Some providers take a system message only at the start. */
function note(text: string): Turn {
  return { user: `(A note from the system, not from the caller: ${text})` };
}

function usageOf(model: string, { micros, ...tokens }: Spend): Usage {
  const { inputTokens, cachedTokens, outputTokens } = tokens;
  const amounts = { textIn: inputTokens - cachedTokens, textCached: cachedTokens, textOut: outputTokens };
  return { kind: "response", model, ...tokens, amounts: micros === null ? undefined : amounts };
}

/** A Mastra text agent in a voice model's place. */
export class TextModel implements VoiceModel {
  readonly name: string;
  /** For the call's ledger. */
  readonly prices: Prices;
  readonly settings: ModelSettings;
  readonly clock: Clock;
  /** Why it was given up. */
  failure: string | undefined;

  /** Throws a `ConfigError` if no model is set. */
  constructor(settings: ModelSettings, clock: Clock) {
    this.name = resolveModel(settings).name;
    const rates = ratesOf(this.name, settings.prices);
    this.prices = new Map(rates && [[this.name, { textCached: rates.textIn, ...rates }]]);
    this.settings = settings;
    this.clock = clock;
  }

  async open(briefing: Briefing, listener: VoiceListener): Promise<VoiceSession> {
    return new TextSession(this, briefing, listener);
  }
}

class TextSession implements VoiceSession {
  readonly #model: TextModel;
  readonly #listener: VoiceListener;
  readonly #unanswered = new Map<string, Asked>();
  readonly #closed = new AbortController();
  #briefing: Briefing;
  #turns: Turn[] = [];

  constructor(model: TextModel, briefing: Briefing, listener: VoiceListener) {
    this.#model = model;
    this.#briefing = briefing;
    this.#listener = listener;
  }

  async brief(briefing: Briefing): Promise<void> {
    this.#briefing = briefing;
  }

  tell(message: Message): void {
    if (message.from === "tool") {
      const call = this.#unanswered.get(message.callId);
      if (call) this.#turns.push({ call, result: toJson(message.output) });
    } else if (message.from === "caller") this.#turns.push({ user: message.text });
    else this.#turns.push(message.from === "agent" ? { assistant: message.text } : note(message.text));
    this.#turns = this.#turns.slice(-MAX_TURNS);
  }

  recall(history: readonly Words[]): void {
    for (const words of history) this.tell(words);
  }

  forget(): void {
    this.#turns = [];
  }

  async reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]> {
    const { settings, clock } = this.#model;
    const stop = AbortSignal.any([signal, this.#closed.signal]);
    const meter = this.#listener.meter?.();
    const account: ModelAccount = {
      settings,
      book: async (model, spend) => meter?.(usageOf(model, spend)),
      booked: async () => [],
    };
    // Providers want a user to speak first, and take an assistant's last message as one to be continued.
    const turns = [note("The call has connected."), ...this.#turns];
    if ("assistant" in (turns.at(-1) ?? {})) turns.push(note("Go on with the current step."));
    const asked = await persist(clock, stop, (signal) =>
      askBriefed(this.#briefing, turns, { account, signal, now: clock.now() }),
    ).catch((error: unknown) => {
      if (stop.aborted) return undefined;
      this.#model.failure = messageOf(error);
      throw new VoiceError(this.#model.failure, "give_up");
    });
    if (!asked || stop.aborted) return [];

    const text = asked.value.text.trim();
    if (text) {
      const itemId = randomUUID();
      this.tell({ from: "agent", text });
      listener.audio(itemId, BLIP);
      listener.itemDone(itemId, text);
    }
    this.#unanswered.clear();
    return asked.value.calls.map((call) => {
      // Some servers number their calls afresh in each reply, and a repeated id would apply only once.
      const id = randomUUID();
      this.#unanswered.set(id, call);
      return { id, name: call.name, arguments: JSON.stringify(call.args) };
    });
  }

  hear(): void {}

  disregard(): void {}

  truncate(): void {}

  close(): void {
    this.#closed.abort();
  }
}
