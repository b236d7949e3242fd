import { BYTES_PER_MS } from "../../../src/audio/g711.ts";
import {
  callerItem,
  itemAdded,
  MODEL_WORDS,
  newId,
  ResponseEvents,
  transcribed,
  turnEnded,
  written,
} from "./model-events.ts";
import { FRAME_MS, type Piece } from "./sound.ts";
import { audioIn, type Wire } from "./wire.ts";

interface Session {
  audio?: { input?: { turn_detection?: { create_response?: boolean } }; output?: object };
}

interface ClientEvent {
  type: string;
  session?: Session;
  item?: { id?: string; type: string };
  item_id?: string;
  response?: { metadata?: object };
}

export interface ModelListener {
  heard(audio: Buffer, now: number): void;
  /** A response begins. Gives the action that it is to take, or nothing if it is to speak. */
  responding(): string | undefined;
  thought(ms: number): void;
  saying(piece: Piece): void;
  toolAnswered(ms: number): void;
  fault(what: string): void;
}

export interface ModelManner {
  /** From the start of a response to its first output. */
  thinkMs: number;
  speech: readonly Piece[];
  /** All of it is spent on the way to the model. */
  roundTripMs: number;
}

const PREFIX_PADDING_MS = 300;

/** One Realtime session that does next to no work. The test kit's emulator would cost more than any bridge. */
export class Model {
  readonly #wire: Wire;
  readonly #manner: ModelManner;
  readonly #listener: ModelListener;
  #session: Session & { type: string } = { type: "realtime" };
  #turnId = "";
  #turnBeganMs = 0;
  #response: ResponseEvents | undefined;
  #speaking: { next: number; dueMs: number; words: number } | undefined;
  #calledAt = 0;

  constructor(wire: Wire, manner: ModelManner, listener: ModelListener) {
    this.#wire = wire;
    this.#manner = manner;
    this.#listener = listener;
    wire.socket.on("error", (error) => listener.fault(`the model's socket failed: ${error.message}`));
    const receive = (text: string): void => {
      const now = performance.now();
      const audio = audioIn(text, '"audio":"');
      if (audio) listener.heard(audio, now);
      else this.#take(JSON.parse(text) as ClientEvent, now);
    };
    const { roundTripMs } = manner;
    wire.listen(roundTripMs > 0 ? (text) => setTimeout(receive, roundTripMs, text) : receive);
    wire.send(written([{ type: "session.created", session: this.#session }]));
  }

  get responding(): boolean {
    return this.#response !== undefined;
  }

  speechStarted(atMs: number): void {
    this.#turnId = newId("item");
    this.#turnBeganMs = Math.max(0, atMs - PREFIX_PADDING_MS);
    const type = "input_audio_buffer.speech_started";
    this.#wire.send(written([{ type, item_id: this.#turnId, audio_start_ms: this.#turnBeganMs }]));
  }

  speechStopped(atMs: number): void {
    const unasked = this.#session.audio?.input?.turn_detection?.create_response ?? true;
    this.#wire.send([...written(turnEnded(this.#turnId, atMs)), ...(unasked ? this.#respond() : [])]);
  }

  /** Called for each frame's worth of time, so that speech comes no faster than it plays. */
  tick(first: string[] = []): void {
    const [speaking, response, { speech }] = [this.#speaking, this.#response, this.#manner];
    if (!speaking || !response) return;
    const piece = speaking.dueMs < FRAME_MS ? speech[speaking.next++] : undefined;
    speaking.dueMs += (piece?.bytes.length ?? 0) / BYTES_PER_MS - FRAME_MS;
    if (!piece) return;
    const texts = [...first, response.delta("output_audio", piece.base64)];
    while (speaking.words < (MODEL_WORDS.length * speaking.next) / speech.length)
      texts.push(response.delta("output_audio_transcript", MODEL_WORDS[speaking.words++] ?? ""));
    if (speaking.next === speech.length) {
      texts.push(...written(response.speechEnded()));
      // A transcript trails the start of the reply.
      if (this.#turnId) texts.push(...written([transcribed(this.#turnId)]));
      this.#turnId = "";
      this.#response = this.#speaking = undefined;
    }
    this.#listener.saying(piece);
    this.#wire.send(texts);
  }

  #take({ type, session, item, item_id = "", response }: ClientEvent, now: number): void {
    if (type === "session.update") {
      const audio = { ...this.#session.audio, ...session?.audio };
      this.#session = { ...this.#session, ...session, audio };
      this.#wire.send(written([{ type: "session.updated", session: this.#session }]));
    } else if (type === "conversation.item.create" && item) {
      if (item.type === "function_call_output") this.#listener.toolAnswered(now - this.#calledAt);
      this.#wire.send(written(itemAdded({ id: newId("item"), ...item })));
    } else if (type === "conversation.item.retrieve") {
      this.#wire.send(written([{ type: "conversation.item.retrieved", item: callerItem(item_id) }]));
    } else if (type === "response.create" && !this.#response) {
      this.#wire.send(this.#respond(response?.metadata));
    } else {
      this.#listener.fault(`the bridge sent an unexpected ${type}`);
    }
  }

  #respond(metadata?: object): string[] {
    const response = new ResponseEvents();
    const action = this.#listener.responding();
    const began = performance.now();
    this.#response = response;
    setTimeout(() => {
      const texts = written(action ? response.toolCall("take_action", { action }) : response.speechBegan());
      this.#calledAt = performance.now();
      this.#listener.thought(this.#calledAt - began);
      if (action) {
        this.#response = undefined;
        this.#wire.send(texts);
      } else {
        this.#speaking = { next: 0, dueMs: 0, words: 0 };
        this.tick(texts);
      }
    }, this.#manner.thinkMs);
    return written([response.created(metadata)]);
  }
}
