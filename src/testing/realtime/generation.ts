import { setImmediate } from "node:timers/promises";
import { toBase64 } from "../strict/encoding.ts";
import { type Conversation, type Emit, type Entry, newEntry, newId, type WireItem } from "./conversation.ts";
import type { InputUsage } from "./input-usage.ts";
import { tokensIn } from "./session-config.ts";
import { bytesPerMs, speakingMs, tone, voiced } from "./sound.ts";
import type { EmulatedItem, EmulatedResponse, Output, Script, SessionConfig, Voice } from "./types.ts";

// Not a whole number of 20 ms frames, as the service promises no such thing.
const DELTA_MS = 250;
const OUTPUT_TOKENS_PER_MS = 20 / 1000;

export interface GenerationSetup {
  config: SessionConfig;
  items: EmulatedItem[];
  startedBy: EmulatedResponse["startedBy"];
  voice: Voice | undefined;
  /** Absent for a response that is out of band. */
  conversation: Conversation | undefined;
  input: InputUsage;
  emit: Emit;
}

/** One response: turns a script's outputs into the service's events. */
export class Generation {
  readonly record: EmulatedResponse;
  readonly inBand: boolean;
  readonly #setup: GenerationSetup;
  readonly #entries: Entry[] = [];
  #finishPart: (() => void) | undefined;
  #audioPlace: object | undefined;
  #audioMs = 0;

  constructor(setup: GenerationSetup) {
    const { config, startedBy, conversation } = setup;
    const tools = config.tools.map(({ name }) => name);
    this.#setup = setup;
    this.inBand = conversation !== undefined;
    this.record = {
      id: newId("resp"),
      startedBy,
      instructions: config.instructions,
      tools,
      status: "in_progress",
    };
  }

  get active(): boolean {
    return this.record.status === "in_progress";
  }

  get spoke(): boolean {
    return this.#audioPlace !== undefined;
  }

  /** Rejects if the script does. */
  async run(script: Script): Promise<void> {
    const { config, items, emit } = this.#setup;
    emit({ type: "response.created", response: this.#resource() });
    const outputs = await script({
      instructions: config.instructions,
      tools: config.tools,
      items,
      last: items.at(-1),
    });
    // The service is never instant: events already on their way meet an active response.
    await setImmediate();
    for (const output of outputs) {
      if (!this.active) return;
      if (!("hold" in output && output.midItem)) this.#finishItem("completed");
      if ("hold" in output) await output.hold.catch(() => {});
      else this.#produce(output);
    }
    this.#end("completed");
  }

  cancel(reason: "client_cancelled" | "turn_detected"): void {
    this.#end("cancelled", { reason });
  }

  fail(code: string, message = `The response failed: ${code}.`): void {
    const type = code === "server_error" ? code : "invalid_request_error";
    this.#end("failed", { error: { type, code, message } });
  }

  /** Streams more of the latest spoken item. */
  sendAudio(ms: number): void {
    this.#stream(tone(this.#setup.config.audio.output.format, ms));
  }

  #stream(audio: Uint8Array): void {
    const size = DELTA_MS * bytesPerMs(this.#setup.config.audio.output.format);
    for (let at = 0; at < audio.length; at += size) {
      const delta = toBase64(audio.subarray(at, at + size));
      this.#setup.emit({ type: "response.output_audio.delta", ...this.#audioPlace, delta });
    }
  }

  #produce(output: Exclude<Output, { hold: unknown }>): void {
    if ("fail" in output) this.fail(output.fail, output.message);
    else if ("say" in output) this.#say(output.say, output.ms);
    else
      this.#call(
        output.call,
        typeof output.args === "string" ? output.args : JSON.stringify(output.args ?? {}),
      );
  }

  #say(words: string, length: number | undefined): void {
    const { config, emit, voice } = this.#setup;
    const { entry, place: itemPlace } = this.#startItem({ type: "message", role: "assistant", content: [] });
    const place = { ...itemPlace, content_index: 0 };
    const spoken = config.output_modalities[0] === "audio";
    const [type, field, stream] = spoken
      ? ["audio", "transcript", "response.output_audio_transcript"]
      : ["text", "text", "response.output_text"];
    emit({ type: "response.content_part.added", ...place, part: { type, [field]: "" } });
    entry.item.content = [{ type: `output_${type}`, [field]: words }];
    for (const delta of words.split(/(?=\s)/)) emit({ type: `${stream}.delta`, ...place, delta });
    if (spoken) {
      const { format } = config.audio.output;
      const audio =
        voice && length === undefined
          ? voiced(format, voice, words)
          : tone(format, length ?? speakingMs(words));
      const ms = length ?? audio.length / bytesPerMs(format);
      entry.audioMs = ms;
      this.#audioMs += ms;
      this.#audioPlace = place;
      this.#stream(audio);
    }
    this.#finishPart = () => {
      if (spoken) emit({ type: "response.output_audio.done", ...place });
      emit({ type: `${stream}.done`, ...place, [field]: words });
      emit({ type: "response.content_part.done", ...place, part: { type, [field]: words } });
    };
  }

  #call(name: string, args: string): void {
    const { emit } = this.#setup;
    const call_id = newId("call");
    const { entry, place } = this.#startItem({ type: "function_call", name, call_id, arguments: "" });
    entry.item.arguments = args;
    for (const delta of args.match(/.{1,16}/gsu) ?? []) {
      emit({ type: "response.function_call_arguments.delta", ...place, call_id, delta });
    }
    this.#finishPart = () =>
      emit({ type: "response.function_call_arguments.done", ...place, call_id, name, arguments: args });
  }

  #startItem(item: WireItem): { entry: Entry; place: object } {
    const entry = newEntry({ ...item, status: "in_progress" });
    const place = { response_id: this.record.id, output_index: this.#entries.push(entry) - 1 };
    this.#setup.emit({ type: "response.output_item.added", ...place, item: entry.item });
    this.#setup.conversation?.add(entry);
    return { entry, place: { ...place, item_id: entry.item.id } };
  }

  #finishItem(status: "completed" | "incomplete"): void {
    const entry = this.#entries.at(-1);
    if (entry?.item.status !== "in_progress") return;
    this.#finishPart?.();
    entry.item.status = status;
    this.#setup.conversation?.announce("done", entry);
    const place = { response_id: this.record.id, output_index: this.#entries.length - 1 };
    this.#setup.emit({ type: "response.output_item.done", ...place, item: entry.item });
  }

  #end(status: EmulatedResponse["status"], details?: object): void {
    if (!this.active) return;
    this.#finishItem(status === "completed" ? status : "incomplete");
    this.record.status = status;
    const status_details = details && { type: status, ...details };
    this.#setup.emit({
      type: "response.done",
      response: { ...this.#resource(), status_details, usage: this.#usage() },
    });
  }

  #resource(): object {
    const { config, conversation } = this.#setup;
    const { format, voice } = config.audio.output;
    return {
      object: "realtime.response",
      id: this.record.id,
      status: this.record.status,
      conversation_id: conversation?.id,
      output: this.#entries.map(({ item }) => item),
      output_modalities: config.output_modalities,
      max_output_tokens: config.max_output_tokens,
      audio: { output: { format, voice: typeof voice === "string" ? voice : voice.id } },
      metadata: config.metadata ?? null,
    };
  }

  // Rough counts, in the right shape.
  #usage(): object {
    const { input_tokens, input_token_details } = this.#setup.input;
    const text_tokens = tokensIn(
      JSON.stringify(this.#entries.map(({ item }) => item.content ?? item.arguments)),
    );
    const audio_tokens = Math.ceil(this.#audioMs * OUTPUT_TOKENS_PER_MS);
    return {
      total_tokens: input_tokens + text_tokens + audio_tokens,
      input_tokens,
      output_tokens: text_tokens + audio_tokens,
      input_token_details,
      output_token_details: { text_tokens, audio_tokens },
    };
  }
}
