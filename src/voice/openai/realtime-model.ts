import { once } from "node:events";
import type { RealtimeClientEvent, RealtimeSessionCreateRequest } from "openai/resources/realtime/realtime";
import { WebSocket } from "ws";
import type {
  Briefing,
  Message,
  ReplyListener,
  ToolCall,
  VoiceListener,
  VoiceModel,
  VoiceSession,
} from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import type { Clock } from "../../host/clock.ts";
import { withDeadline } from "../../host/deadline.ts";
import type { Log } from "../../host/log.ts";
import { describe, type Problem, parseServerEvent, type ServerEvent } from "./events.ts";
import { PendingReply } from "./pending-reply.ts";
import { fixedConfig, itemFor, type OpenAiSettings, swapConfig } from "./session-config.ts";

export const CONFIRM_LIMIT_MS = 5_000;
const MAX_EVENT_BYTES = 16 * 1024 * 1024;
// About a minute of the caller's audio.
const MAX_UNSENT_BYTES = 1024 * 1024;

/** OpenAI Realtime over its GA WebSocket protocol. Audio is μ-law both ways, and is never transcoded. */
export function realtimeModel(settings: OpenAiSettings, clock: Clock, log: Log): VoiceModel {
  return {
    name: "openai",
    async open(briefing, listener) {
      const url = new URL(settings.realtimeUrl);
      if (!url.searchParams.has("model")) url.searchParams.set("model", settings.realtimeModel);
      const socket = new WebSocket(url, {
        headers: { authorization: `Bearer ${settings.apiKey}` },
        maxPayload: MAX_EVENT_BYTES,
        perMessageDeflate: false,
      });
      const session = new RealtimeSession(socket, listener, clock, log);
      try {
        await withDeadline(clock, CONFIRM_LIMIT_MS, "Connecting to OpenAI", once(socket, "open"));
        await session.brief(briefing, fixedConfig(settings));
        return session;
      } catch (error) {
        session.close();
        const hint = /\b40[13]\b|invalid_api_key/.test(messageOf(error)) ? " Check OPENAI_API_KEY." : "";
        throw new Error(`OpenAI Realtime did not open: ${messageOf(error).replace(/\.$/, "")}.${hint}`);
      }
    },
  };
}

interface PendingUpdate extends PromiseWithResolvers<void> {
  eventId: string;
  instructions: string;
}

class RealtimeSession implements VoiceSession {
  readonly #socket: WebSocket;
  readonly #listener: VoiceListener;
  readonly #clock: Clock;
  readonly #log: Log;
  #lastEventId = 0;
  #applied = "";
  #update: PendingUpdate | undefined;
  #reply: PendingReply | undefined;
  #lastProblem: Problem | undefined;
  #ended: Error | undefined;

  constructor(socket: WebSocket, listener: VoiceListener, clock: Clock, log: Log) {
    this.#socket = socket;
    this.#listener = listener;
    this.#clock = clock;
    this.#log = log;
    socket.on("error", (error) => this.#fail(new Error(`The OpenAI socket failed: ${messageOf(error)}.`)));
    socket.on("close", (code) =>
      this.#fail(new Error(`OpenAI closed the socket (${code}, ${describe(this.#lastProblem)}).`)),
    );
    socket.on("message", (data) => {
      try {
        const event = this.#ended ? undefined : parseServerEvent(data.toString());
        if (event) this.#take(event);
      } catch (error) {
        this.#fail(new Error(messageOf(error)));
      }
    });
  }

  async brief(briefing: Briefing, fixed: Partial<RealtimeSessionCreateRequest> = {}): Promise<void> {
    if (this.#ended) throw this.#ended;
    const swap = swapConfig(briefing);
    // Each update voids the provider's prompt cache from the point of change.
    if (JSON.stringify(swap) === this.#applied) return;
    const eventId = this.#send({ type: "session.update", session: { ...fixed, ...swap } });
    const update = { eventId, instructions: briefing.instructions, ...Promise.withResolvers<void>() };
    this.#update = update;
    try {
      await withDeadline(
        this.#clock,
        CONFIRM_LIMIT_MS,
        "OpenAI's confirmation of the session",
        update.promise,
      );
      this.#applied = JSON.stringify(swap);
    } finally {
      this.#update = undefined;
    }
  }

  hear(payload: string): void {
    // Written by hand as it runs fifty times a second. The carrier has checked that the payload is base64.
    this.#write(`{"type":"input_audio_buffer.append","audio":"${payload}"}`);
  }

  tell(message: Message): void {
    this.#send({ type: "conversation.item.create", item: itemFor(message) });
  }

  async reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]> {
    if (this.#ended) throw this.#ended;
    this.#reply = new PendingReply((event) => this.#send(event), listener, signal, this.#clock);
    return this.#reply.done.finally(() => {
      this.#reply = undefined;
    });
  }

  truncate(itemId: string, playedMs: number): void {
    this.#send({
      type: "conversation.item.truncate",
      item_id: itemId,
      content_index: 0,
      audio_end_ms: playedMs,
    });
  }

  close(): void {
    this.#end(new Error("The session is closed."));
  }

  #take(event: ServerEvent): void {
    switch (event.type) {
      case "error":
        this.#takeError(event.error);
        break;
      case "session.updated": {
        // The confirmation does not echo the request's id, so it is matched by content.
        const { instructions, audio } = event.session;
        if (instructions !== this.#update?.instructions) break;
        const mulaw = [audio?.input, audio?.output].every((side) => side?.format?.type === "audio/pcmu");
        if (mulaw) this.#update?.resolve();
        else this.#update?.reject(new Error("OpenAI did not take audio/pcmu for both directions."));
        break;
      }
      case "input_audio_buffer.speech_started":
        this.#listener.speechStarted(event.item_id);
        break;
      case "input_audio_buffer.committed":
        this.#listener.speechEnded();
        break;
      case "conversation.item.input_audio_transcription.completed":
        this.#listener.transcript(event.item_id, event.transcript);
        break;
      default:
        if (this.#reply) this.#reply.take(event);
        else if (event.type === "response.created")
          this.#send({ type: "response.cancel", response_id: event.response.id });
    }
  }

  #takeError(problem: Problem): void {
    // A cancel can always cross with the end of its response.
    if (problem.code === "response_cancel_not_active" || this.#reply?.takeError(problem)) return;
    this.#lastProblem = problem;
    if (this.#update && (problem.event_id ?? this.#update.eventId) === this.#update.eventId) {
      this.#update.reject(new Error(`OpenAI refused the session (${describe(problem)}).`));
    } else {
      this.#log.warn({ code: problem.code, eventId: problem.event_id }, "OpenAI refused an event.");
    }
  }

  #send(event: RealtimeClientEvent): string {
    const eventId = `rf_${++this.#lastEventId}`;
    this.#write(JSON.stringify({ ...event, event_id: eventId }));
    return eventId;
  }

  #write(text: string): void {
    if (this.#ended) return;
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.#fail(new Error("OpenAI has stopped reading."));
    else this.#socket.send(text);
  }

  #fail(error: Error): void {
    if (this.#end(error)) this.#listener.failed(error);
  }

  #end(error: Error): boolean {
    if (this.#ended) return false;
    this.#ended = error;
    this.#update?.reject(error);
    this.#reply?.fail(error);
    this.#socket.close();
    return true;
  }
}
