import { keep, LOG_LIMIT } from "../strict/bounded.ts";
import { fromJson, randomId } from "../strict/encoding.ts";
import { checkCount, decodeAudio, invalid, Rejection } from "./rejection.ts";
import type { EmulatedItem, RealtimeEvent, Truncation } from "./types.ts";

const ID_LIMIT = 32;

export type Emit = (event: RealtimeEvent) => void;

/** An item as it travels. */
export interface WireItem {
  id?: string;
  type: string;
  status?: EmulatedItem["status"];
  role?: "user" | "assistant" | "system";
  content?: { type?: string; text?: string; transcript?: string | null; audio?: string }[];
  name?: string;
  call_id?: string;
  arguments?: string;
  output?: string;
}

export interface Entry {
  item: WireItem & { id: string; status: EmulatedItem["status"] };
  /** The words of a spoken turn, which the model hears even when transcription is off. */
  words?: string;
  audioMs?: number;
}

export const newId = (prefix: string): string => randomId(`${prefix}_`, 10);

export function newEntry(item: WireItem): Entry {
  const defaults = { id: newId("item"), object: "realtime.item", status: "completed" } as const;
  return { item: { ...defaults, ...item } };
}

function checkContent({ role, content = [] }: WireItem): void {
  if (content.length === 0) invalid("item.content", "a message cannot be empty");
  for (const [index, { type, text, audio }] of content.entries()) {
    const at = `item.content[${index}]`;
    if (!type) invalid(`${at}.type`, "it is required");
    if (role === "assistant" && type !== "output_text")
      invalid(`${at}.type`, "a client can only add output_text");
    if (type.endsWith("_text") && text === undefined) invalid(`${at}.text`, "it is required");
    if (type === "input_audio") decodeAudio(`${at}.audio`, audio ?? invalid(`${at}.audio`, "it is required"));
  }
}

export class Conversation {
  readonly id: string = newId("conv");
  readonly truncations: Truncation[] = [];
  readonly #entries: Entry[] = [];
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  get lastId(): string | null {
    return this.#entries.at(-1)?.item.id ?? null;
  }

  /** The conversation, or a response's own input, in the form that scripts and tests read. */
  read(input?: WireItem[]): EmulatedItem[] {
    return (input?.map(newEntry) ?? this.#entries).map(({ item, words }) => {
      const { id, status, role, name = "", call_id: callId = "", output = "" } = item;
      if (item.type === "function_call") {
        return { id, status, kind: "tool_call", name, callId, arguments: item.arguments ?? "" };
      }
      if (item.type === "function_call_output") {
        const name = this.#withCallId("function_call", callId)?.name ?? "";
        return { id, status, kind: "tool_output", name, callId, output, json: fromJson(output) };
      }
      const text = words ?? (item.content ?? []).map((part) => part.text ?? part.transcript ?? "").join("");
      return { id, status, kind: role === "assistant" || role === "system" ? role : "caller", text };
    });
  }

  add(entry: Entry, index: number = this.#entries.length): void {
    this.#entries.splice(index, 0, entry);
    // The service also forgets the oldest items, when its context is full.
    if (this.#entries.length > LOG_LIMIT) this.#entries.shift();
    this.announce("added", entry);
  }

  announce(stage: "added" | "done", entry: Entry): void {
    const index = this.#entries.indexOf(entry);
    if (index < 0) return;
    const previous_item_id = this.#entries[index - 1]?.item.id ?? null;
    this.#emit({ type: `conversation.item.${stage}`, previous_item_id, item: entry.item });
  }

  create(item: WireItem, previousId: string | undefined): void {
    this.#checkNew(item);
    let index = previousId === "root" ? 0 : this.#entries.length;
    if (previousId !== undefined && previousId !== "root") {
      index = this.#entries.indexOf(this.#find(previousId, "previous_item_id")) + 1;
    }
    const entry = newEntry(item.type === "function_call" ? { call_id: newId("call"), ...item } : item);
    this.add(entry, index);
    this.announce("done", entry);
  }

  retrieve(id: string): void {
    this.#emit({ type: "conversation.item.retrieved", item: this.#find(id).item });
  }

  delete(id: string): void {
    this.#entries.splice(this.#entries.indexOf(this.#find(id)), 1);
    this.#emit({ type: "conversation.item.deleted", item_id: id });
  }

  truncate(itemId: string, contentIndex: number, audioEndMs: number): void {
    checkCount("audio_end_ms", audioEndMs);
    const entry = this.#find(itemId);
    if (entry.audioMs === undefined) {
      throw new Rejection(
        "unsupported_content_type",
        "Only the assistant's audio messages can be truncated.",
      );
    }
    if (contentIndex !== 0) invalid("content_index", "expected 0");
    if (audioEndMs > entry.audioMs) {
      invalid("audio_end_ms", `the audio of ${entry.audioMs} ms is already shorter than ${audioEndMs} ms`);
    }
    entry.audioMs = audioEndMs;
    entry.item.content = [{ type: "output_audio", transcript: "" }];
    keep(this.truncations, { itemId, audioEndMs });
    this.#emit({
      type: "conversation.item.truncated",
      item_id: itemId,
      content_index: 0,
      audio_end_ms: audioEndMs,
    });
  }

  #find(id: string, param = "item_id"): Entry {
    return (
      this.#entries.find(({ item }) => item.id === id) ?? invalid(param, `the item ${id} does not exist`)
    );
  }

  #withCallId(type: string, callId: string | undefined): WireItem | undefined {
    return this.#entries.find(({ item }) => item.type === type && item.call_id === callId)?.item;
  }

  #checkNew(item: WireItem): void {
    for (const field of ["id", "call_id"] as const) {
      if ((item[field]?.length ?? 0) > ID_LIMIT) {
        const param = `item.${field}`;
        throw new Rejection("string_above_max_length", `'${param}' is over ${ID_LIMIT} characters.`, param);
      }
    }
    if (this.#entries.some((entry) => entry.item.id === item.id))
      invalid("item.id", `${item.id} already exists`);
    if (item.type === "message") checkContent(item);
    else if (!item.type.startsWith("function_call")) invalid("item.type", `${item.type} is not emulated`);
    else if (this.#withCallId(item.type, item.call_id)) {
      invalid("item.call_id", `${item.call_id} already has a ${item.type}`);
    } else if (item.type === "function_call_output" && !this.#withCallId("function_call", item.call_id)) {
      throw new Rejection(
        "invalid_tool_call_id",
        `The tool call ${item.call_id} is not in the conversation.`,
      );
    }
  }
}
