import type { ConversationItem, RealtimeClientEvent } from "openai/resources/realtime/realtime";
import type { WebSocket } from "ws";
import { BYTES_PER_MS } from "../../audio/g711.ts";
import { byteLengthOf } from "../../audio/sound.ts";
import {
  type Briefing,
  type Message,
  type ReplyListener,
  type ToolCall,
  UnheardError,
  VoiceError,
  type VoiceListener,
  type VoiceSession,
  type Words,
} from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import type { Cancel, Clock } from "../../host/clock.ts";
import type { Log } from "../../host/log.ts";
import type { Shortcut, TextListener } from "../../host/websocket/shortcut.ts";
import { type AudioEvent, describe, type Problem, parseServerEvent, type ServerEvent } from "./events.ts";
import { isHopeless } from "./failures.ts";
import { Items } from "./items.ts";
import { Pulse } from "./pulse.ts";
import { Responses } from "./responses.ts";
import { itemFor, type OpenAiSettings, PREFIX_PADDING_MS } from "./session-config.ts";
import { CONFIRM_LIMIT_MS, SessionUpdates } from "./session-updates.ts";
import type { Opening } from "./spare-sockets.ts";
import { type AudioSink, Uplink } from "./uplink.ts";
import { UsageReports } from "./usage-reports.ts";

/** How long before its end a session looks for a quiet moment to be renewed in. */
const RENEWAL_MS = 5 * 60_000;
// About a minute of the caller's audio.
const MAX_UNSENT_BYTES = 1024 * 1024;
/** It changes nothing, and is confirmed all the same. */
const PROBE: RealtimeClientEvent = { type: "session.update", session: { type: "realtime" } };
const NOT_RUN = JSON.stringify({ success: false, reason: "stale", hint: "This was not run." });

/** One connection to OpenAI Realtime. */
export class RealtimeSession implements VoiceSession, TextListener, AudioSink {
  readonly #socket: WebSocket;
  readonly #shortcut: Shortcut;
  readonly #listener: VoiceListener;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #items = new Items();
  readonly #updates: SessionUpdates;
  readonly #responses: Responses;
  readonly #pulse: Pulse;
  readonly #uplink: Uplink;
  readonly #usage: UsageReports | undefined;
  #lastEventId = 0;
  #sentBytes = 0;
  #lastSpeechEndMs = 0;
  /** How much audio had gone before the model was last told anything else. */
  #toldAtMs = 0;
  #cancelExpiry: Cancel = () => {};
  #lastProblem: Problem | undefined;
  #ended: Error | undefined;

  constructor(
    { socket, shortcut }: Omit<Opening, "opened">,
    settings: OpenAiSettings,
    listener: VoiceListener,
    clock: Clock,
    log: Log,
  ) {
    this.#socket = socket;
    this.#shortcut = shortcut;
    this.#listener = listener;
    this.#clock = clock;
    this.#log = listener.log ?? log;
    this.#updates = new SessionUpdates(
      settings,
      (event) => this.#send(event),
      clock,
      (error) => this.#fail(error),
    );
    this.#responses = new Responses(
      {
        ask: () => this.#ask(settings),
        cancel: (response_id) => this.#send({ type: "response.cancel", response_id }),
        refuse: (call_id) => this.#add({ type: "function_call_output", call_id, output: NOT_RUN }),
        truncate: (itemId, playedMs) => this.truncate(itemId, playedMs),
        erase: (item_id) =>
          this.#items.take(item_id) && this.#send({ type: "conversation.item.delete", item_id }),
      },
      clock,
    );
    this.#pulse = new Pulse(
      clock,
      () => this.#send(PROBE),
      () => this.#fail(new UnheardError("OpenAI has stopped answering.", "reconnect")),
    );
    this.#uplink = new Uplink(clock, this);
    socket.on("error", (error) => this.#fail(new Error(`The OpenAI socket failed: ${messageOf(error)}.`)));
    socket.on("close", (code) => {
      const message = `OpenAI closed the socket (${code}, ${describe(this.#lastProblem)}).`;
      this.#fail(new VoiceError(message, isHopeless(this.#lastProblem) ? "give_up" : "reconnect"));
    });
    this.#usage = listener.meter && new UsageReports(settings, listener.meter, listener.costLimited);
    shortcut.listener = this;
    socket.on("message", (data) => this.receive(data.toString()));
  }

  get pauseMs(): number {
    return this.#updates.pauseMs;
  }

  async brief(briefing: Briefing): Promise<void> {
    if (this.#ended) throw this.#ended;
    await this.#updates.apply(briefing);
  }

  hear(payload: string): void {
    if (this.#ended) return;
    this.#sentBytes += byteLengthOf(payload);
    if (this.#uplink.push(payload) && !this.#ended) this.#pulse.sounded();
  }

  tell(message: Message): void {
    this.#add(itemFor(message));
  }

  recall(history: readonly Words[]): void {
    for (const words of history) this.tell(words);
  }

  forget(): void {
    this.#responses.forget();
    for (const id of this.#items.takeAll()) this.#send({ type: "conversation.item.delete", item_id: id });
  }

  /** A reply that the call does not ask for is cancelled, and the machine refuses consent that rests on such a turn. */
  disregard(): void {}

  reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]> {
    return this.#ended
      ? Promise.reject(this.#ended)
      : this.#responses.reply(listener, signal, this.#toldAtMs);
  }

  truncate(itemId: string, playedMs: number): void {
    if (!this.#items.has(itemId)) return;
    this.#send({
      type: "conversation.item.truncate",
      item_id: itemId,
      content_index: 0,
      audio_end_ms: playedMs,
    });
  }

  close(): void {
    this.#uplink.flush();
    this.#end(new Error("The session is closed."));
  }

  /** Written by hand as it runs fifty times a second. The carrier has checked that the payload is base64. */
  append(audio: string): void {
    if (!this.#ended && !this.#shortcut.send(`{"type":"input_audio_buffer.append","audio":"${audio}"}`))
      this.#checkBacklog();
  }

  receive(text: string): void {
    this.#pulse.beat();
    try {
      const event = parseServerEvent(text);
      if (!event) return;
      if (event.type === "response.output_audio.delta") {
        if (!this.#ended) this.#responses.takeAudio(event);
        return;
      }
      // A response that a hang-up has cancelled may still be reported while the socket closes.
      this.#usage?.take(event);
      if (!this.#ended) this.#take(event);
    } catch (error) {
      this.#fail(new Error(messageOf(error)));
    }
  }

  #take(event: Exclude<ServerEvent, AudioEvent>): void {
    switch (event.type) {
      case "error":
        this.#takeError(event.error);
        break;
      case "session.updated":
        this.#updates.take(event);
        break;
      case "session.created":
        this.#watchExpiry(event.session.expires_at);
        break;
      case "conversation.item.added":
        this.#items.added(event.item.id);
        break;
      case "input_audio_buffer.speech_started": {
        this.#uplink.hearsSpeech(true);
        // The padding is cut short by the turn before. The earliest that speech can have begun is the safe guess then.
        const padding = event.audio_start_ms > this.#lastSpeechEndMs ? PREFIX_PADDING_MS : 0;
        this.#listener.speechStarted(
          event.item_id,
          this.#sentBytes / BYTES_PER_MS - event.audio_start_ms - padding,
        );
        break;
      }
      case "input_audio_buffer.speech_stopped":
        this.#uplink.hearsSpeech(false);
        this.#lastSpeechEndMs = event.audio_end_ms;
        break;
      case "conversation.item.input_audio_transcription.failed":
        this.#listener.transcript(event.item_id, "", false);
        break;
      case "input_audio_buffer.committed":
        this.#pulse.rest();
        this.#responses.turnEnded(
          this.#updates.repliesUnasked
            ? {
                endMs: Math.min(this.#lastSpeechEndMs, this.#sentBytes / BYTES_PER_MS),
                stale: this.#updates.unconfirmed !== undefined,
              }
            : undefined,
        );
        this.#listener.speechEnded();
        break;
      case "conversation.item.input_audio_transcription.completed":
        this.#listener.transcript(event.item_id, event.transcript, true);
        break;
      default:
        this.#responses.take(event);
    }
  }

  /** Where voice detection starts responses too, each of ours names its request. */
  #ask({ earlyReplies }: OpenAiSettings): string {
    const [request, swap] = [this.#nextEventId(), this.#updates.unconfirmed];
    const response = earlyReplies ? { ...swap, metadata: { request } } : swap;
    return this.#send({ type: "response.create", response }, request);
  }

  #nextEventId(): string {
    return `rf_${++this.#lastEventId}`;
  }

  #add(item: ConversationItem): void {
    this.#send({ type: "conversation.item.create", item: { ...item, id: this.#items.newId() } });
  }

  #watchExpiry(expiresAt: number | null | undefined): void {
    const lifeMs = (expiresAt ?? 0) * 1000 - this.#clock.now();
    // A time in the past means that the clocks differ, and renewing at once would never stop.
    if (lifeMs < 2 * CONFIRM_LIMIT_MS) return;
    this.#cancelExpiry();
    this.#cancelExpiry = this.#clock.after(Math.max(lifeMs / 2, lifeMs - RENEWAL_MS), () =>
      this.#listener.expiring(),
    );
  }

  #takeError(problem: Problem): void {
    if (this.#responses.takeError(problem)) return;
    this.#lastProblem = problem;
    if (!this.#updates.takeError(problem)) {
      this.#log.warn({ code: problem.code, eventId: problem.event_id }, "OpenAI refused an event.");
    }
  }

  /** What leads up to a request for a reply, such as a tool's output and a swap, is gathered with it. */
  #send(event: RealtimeClientEvent, eventId = this.#nextEventId()): string {
    if (this.#ended) return eventId;
    if (event !== PROBE) this.#toldAtMs = this.#sentBytes / BYTES_PER_MS;
    const last = event.type === "response.create";
    if (!last) this.#shortcut.gather();
    const flowing = this.#shortcut.sendAny(JSON.stringify({ ...event, event_id: eventId }));
    if (last) this.#shortcut.flush();
    if (!flowing) this.#checkBacklog();
    return eventId;
  }

  #checkBacklog(): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.#fail(new Error("OpenAI has stopped reading."));
  }

  #fail(error: Error): void {
    if (this.#end(error)) this.#listener.failed(error);
  }

  #end(error: Error): boolean {
    if (this.#ended) return false;
    this.#ended = error;
    this.#cancelExpiry();
    this.#pulse.rest();
    this.#uplink.flush();
    this.#updates.fail(error);
    this.#responses.fail(error);
    this.#usage?.close();
    this.#socket.close();
    return true;
  }
}
