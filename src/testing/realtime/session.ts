import type { Clock } from "../../host/clock.ts";
import { keep } from "../strict/bounded.ts";
import type { Watch } from "../strict/watch.ts";
import type { Connection } from "./connection.ts";
import { Conversation, newEntry, newId, type WireItem } from "./conversation.ts";
import type { Gate } from "./gate.ts";
import { Generation } from "./generation.ts";
import { InputBuffer } from "./input-buffer.ts";
import { InputCounter } from "./input-usage.ts";
import { invalid, Rejection } from "./rejection.ts";
import { defaultConfig, withSettings } from "./session-config.ts";
import { bytesPerMs } from "./sound.ts";
import type {
  EmulatedItem,
  EmulatedResponse,
  EmulatedSession,
  RealtimeEvent,
  RealtimeFaults,
  Script,
  SessionConfig,
  Transcriber,
  Truncation,
  TurnDetection,
  Voice,
} from "./types.ts";

const LIFETIME_MS = 60 * 60_000;
const ACTIVE_LIMIT = 100;

/** What all the sessions of one emulator share. */
export interface Service {
  clock: Clock;
  watch: Watch;
  faults: RealtimeFaults;
  script: Script;
  voice: Voice | undefined;
  transcribe: Transcriber | undefined;
  updates: Gate;
  transcripts: Gate;
}

interface ResponseParams {
  conversation?: string;
  input?: WireItem[];
}

type ClientEvent =
  | { type: "session.update"; session: object }
  | { type: "input_audio_buffer.append"; audio: string }
  | { type: "input_audio_buffer.commit" | "input_audio_buffer.clear" | "output_audio_buffer.clear" }
  | { type: "conversation.item.create"; item: WireItem; previous_item_id?: string }
  | { type: "conversation.item.retrieve" | "conversation.item.delete"; item_id: string }
  | { type: "conversation.item.truncate"; item_id: string; content_index: number; audio_end_ms: number }
  | { type: "response.create"; response?: ResponseParams }
  | { type: "response.cancel"; response_id?: string };

export class Session implements EmulatedSession {
  config: SessionConfig;
  readonly received: RealtimeEvent[];
  readonly truncations: Truncation[];
  readonly #service: Service;
  readonly #connection: Connection;
  readonly #identity: object;
  readonly #generations: Generation[] = [];
  readonly #words: string[] = [];
  readonly #inputCounter = new InputCounter();
  readonly #conversation = new Conversation((event) => this.send(event));
  readonly #input = new InputBuffer({
    emit: (event) => this.send(event),
    speechStarted: (vad) => vad.interrupt_response && this.#current()?.cancel("turn_detected"),
    committed: (itemId, ms, vad) => this.#hear(itemId, ms, vad),
  });

  constructor(connection: Connection, model: string, service: Service) {
    this.config = defaultConfig(model);
    this.received = connection.received;
    this.truncations = this.#conversation.truncations;
    this.#service = service;
    this.#connection = connection;
    const expires_at = Math.floor((service.clock.now() + LIFETIME_MS) / 1000);
    this.#identity = { object: "realtime.session", id: newId("sess"), expires_at };
    const cancelExpiry = service.clock.after(LIFETIME_MS, () =>
      connection.closeWith(
        1001,
        new Rejection("session_expired", "The session reached its limit of 60 minutes."),
      ),
    );
    connection.listen(
      (event) => this.#handle(event as ClientEvent),
      () => {
        cancelExpiry();
        for (const generation of this.#generations) generation.cancel("client_cancelled");
      },
    );
    connection.send({ type: "session.created", session: this.config }, this.#identity);
  }

  get responses(): EmulatedResponse[] {
    return this.#generations.map(({ record }) => record);
  }

  get items(): EmulatedItem[] {
    return this.#conversation.read();
  }

  get closed(): Promise<{ code: number }> {
    const closed = this.until(() => this.#connection.closeCode !== undefined, "the Realtime socket to close");
    return closed.then(() => ({ code: Number(this.#connection.closeCode) }));
  }

  willHear(text: string): void {
    keep(this.#words, text);
  }

  inputAudio(): Uint8Array {
    return this.#input.tape.read();
  }

  sendLateAudio(ms = 200): void {
    const cancelled = this.#generations.findLast(
      ({ record, spoke }) => spoke && record.status === "cancelled",
    );
    if (!cancelled)
      throw new Error("No response was cancelled after speaking. Keep one open with a hold output.");
    cancelled.sendAudio(ms);
  }

  send(event: RealtimeEvent): void {
    this.#connection.send(event);
  }

  drop(): void {
    this.#connection.drop();
  }

  until(predicate: () => boolean, what: string): Promise<void> {
    return this.#service.watch.until(predicate, what);
  }

  #handle(event: ClientEvent): void {
    switch (event.type) {
      case "session.update":
        this.#service.updates.pass(() => this.#connection.attempt(event, () => this.#update(event)));
        break;
      case "input_audio_buffer.append":
        this.#input.append(event.audio, this.config.audio.input);
        break;
      case "input_audio_buffer.commit":
        this.#input.commit();
        break;
      case "input_audio_buffer.clear":
        this.#input.clear();
        break;
      case "conversation.item.create":
        this.#conversation.create(event.item, event.previous_item_id);
        break;
      case "conversation.item.retrieve":
        this.#conversation.retrieve(event.item_id);
        break;
      case "conversation.item.delete":
        this.#conversation.delete(event.item_id);
        break;
      case "conversation.item.truncate":
        this.#conversation.truncate(event.item_id, event.content_index, event.audio_end_ms);
        break;
      case "response.create":
        this.#respond("client", event.response);
        break;
      case "response.cancel":
        this.#cancel(event);
        break;
      default:
        invalid("type", `${event.type} is not available over a WebSocket`);
    }
  }

  #with(path: "session" | "response", patch: object): SessionConfig {
    const hasSpoken = this.#generations.some(({ spoke }) => spoke);
    return withSettings(path, this.config, patch, hasSpoken);
  }

  #update(event: { session: object }): void {
    const next = this.#with("session", event.session);
    if (this.#service.faults.rejectUpdates) {
      this.#connection.sendError(new Rejection("invalid_value", "The update was refused.", "session"), event);
      return;
    }
    this.config = next;
    this.#connection.send({ type: "session.updated", session: next }, this.#identity);
  }

  #current(id?: string): Generation | undefined {
    return this.#generations.find(({ active, inBand, record }) => active && (id ? record.id === id : inBand));
  }

  #respond(startedBy: EmulatedResponse["startedBy"], params: ResponseParams = {}): void {
    const { conversation = "auto", input, ...overrides } = params;
    if (conversation !== "auto" && conversation !== "none")
      invalid("response.conversation", "expected auto or none");
    const rival = conversation === "auto" ? this.#current() : undefined;
    if (rival) {
      const message = `The conversation already has an active response: ${rival.record.id}.`;
      throw new Rejection("conversation_already_has_active_response", message);
    }
    if (this.#generations.filter(({ active }) => active).length >= ACTIVE_LIMIT) {
      throw new Rejection("rate_limit_exceeded", `${ACTIVE_LIMIT} responses are active.`);
    }
    const [config, items] = [this.#with("response", overrides), this.#conversation.read(input)];
    const generation = new Generation({
      config,
      items,
      input: this.#inputCounter.count(config, items),
      startedBy,
      voice: this.#service.voice,
      conversation: conversation === "auto" ? this.#conversation : undefined,
      emit: (event) => this.send(event),
    });
    keep(this.#generations, generation);
    generation.run(this.#service.script).catch((error) => {
      this.#service.watch.violation(`The respond script failed: ${error}`);
      generation.fail("server_error");
    });
  }

  #cancel(event: { response_id?: string }): void {
    const generation = this.#current(event.response_id);
    // A cancel can always cross with the end of its response, so this error is no violation.
    if (generation) generation.cancel("client_cancelled");
    else
      this.#connection.sendError(
        new Rejection("response_cancel_not_active", "No response is active."),
        event,
      );
  }

  #hear(id: string, ms: number, vad: TurnDetection | undefined): void {
    this.#inputCounter.heard(id, ms);
    const bytes = ms * bytesPerMs(this.config.audio.input.format);
    const words = this.#words.shift() ?? this.#service.transcribe?.(this.inputAudio().subarray(-bytes)) ?? "";
    const entry = {
      ...newEntry({
        id,
        type: "message",
        role: "user",
        content: [{ type: "input_audio", transcript: null }],
      }),
      words,
    };
    this.send({
      type: "input_audio_buffer.committed",
      item_id: id,
      previous_item_id: this.#conversation.lastId,
    });
    this.#conversation.add(entry);
    this.#conversation.announce("done", entry);
    if (vad?.create_response && !this.#current()) this.#respond("vad");
    if (!this.config.audio.input.transcription) return;
    this.#service.transcripts.pass(() => {
      const type = "conversation.item.input_audio_transcription";
      const place = { item_id: id, content_index: 0 };
      const usage = { type: "duration", seconds: ms / 1000 };
      entry.item.content = [{ type: "input_audio", transcript: words }];
      if (words) this.send({ type: `${type}.delta`, ...place, delta: words });
      this.send({ type: `${type}.completed`, ...place, transcript: words, usage });
    });
  }
}
