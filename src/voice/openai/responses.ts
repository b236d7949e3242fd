import type { RealtimeClientEvent } from "openai/resources/realtime/realtime";
import type { ReplyListener, ToolCall } from "../../call/voice-model.ts";
import { Alarm } from "../../host/alarm.ts";
import type { Clock } from "../../host/clock.ts";
import type { AudioEvent, Problem } from "./events.ts";
import { completedCalls, type FinishedResponse, PendingReply, type ResponseEvent } from "./pending-reply.ts";

/** Voice detection starts its response with the end of the turn. One that has not begun by now is not coming. */
export const START_MS = 500;

/** The session, as far as its responses need it. */
export interface ResponseChannel {
  /** Gives the event's id. */
  send(event: RealtimeClientEvent): string;
  /** The call will never see this tool call, which must still have its output. */
  refuse(callId: string): void;
  truncate(itemId: string, playedMs: number): void;
}

/** Where in the caller's audio a turn ended, if the service is to answer it unasked. */
export interface EarlyReply {
  endMs: number;
  /** A swap was still unconfirmed, so it may be made under the view before. */
  stale: boolean;
}

/**
 * Gives each response of a session to the reply that the call wants, or else cancels it unheard. A response that
 * voice detection starts saves a round trip, so it is on offer until the work in hand is done. The call takes it
 * only if it was made from all that the model has been told.
 */
export class Responses {
  #reply: PendingReply | undefined;
  #offer: (EarlyReply & { held: (ResponseEvent | AudioEvent)[] }) | undefined;
  /** Is to be cancelled. It has no id until it begins. */
  #unwanted: { id?: string; spoken: Set<string> } | undefined;
  #activeId: string | undefined;
  readonly #channel: ResponseChannel;
  readonly #clock: Clock;
  readonly #overdue: Alarm;

  constructor(channel: ResponseChannel, clock: Clock) {
    this.#channel = channel;
    this.#clock = clock;
    this.#overdue = new Alarm(clock, () => {
      this.#offer = this.#unwanted = undefined;
      this.#reply?.ask();
    });
  }

  turnEnded(early: EarlyReply | undefined): void {
    this.#decline();
    // The service starts none beside another.
    if (!early || this.#activeId) return;
    this.#unwanted = undefined;
    this.#overdue.set(START_MS);
    const offer = { ...early, held: [] };
    this.#offer = offer;
    if (early.stale || this.#reply) this.#decline();
    else setImmediate(() => this.#offer === offer && this.#decline());
  }

  /** `toldAtMs`: how much of the caller's audio had been sent when the model was last told anything else. */
  reply(listener: ReplyListener, signal: AbortSignal, toldAtMs: number): Promise<ToolCall[]> {
    if (this.#offer && toldAtMs >= this.#offer.endMs) this.#decline();
    const reply = new PendingReply(this.#channel, listener, signal, this.#clock);
    this.#reply = reply;
    if (this.#offer) this.#release();
    else if (this.#unwanted) reply.waitForRival();
    else reply.ask();
    return reply.done.finally(() => {
      this.#reply = undefined;
    });
  }

  takeAudio(event: AudioEvent): void {
    if (this.#offer) this.#offer.held.push(event);
    else if (event.response_id === this.#unwanted?.id) this.#unwanted.spoken.add(event.item_id);
    else this.#reply?.takeAudio(event);
  }

  take(event: ResponseEvent): void {
    if (event.type === "response.created") {
      this.#activeId = event.response.id;
      this.#overdue.clear();
    } else if (event.type === "response.done" && event.response.id === this.#activeId) {
      this.#activeId = undefined;
    }
    if (this.#offer) this.#offer.held.push(event);
    else this.#route(event);
  }

  /** False when the error is about something else. */
  takeError(problem: Problem): boolean {
    // A cancel can always cross with the end of its response.
    if (problem.code === "response_cancel_not_active" || this.#reply?.takeError(problem)) return true;
    // Voice detection has lost a race to a request of ours.
    return problem.code === "conversation_already_has_active_response" && !problem.event_id;
  }

  fail(error: Error): void {
    this.#offer = undefined;
    this.#overdue.clear();
    this.#reply?.fail(error);
  }

  #decline(): void {
    if (!this.#offer) return;
    this.#unwanted = { spoken: new Set() };
    this.#release();
  }

  #release(): void {
    const held = this.#offer?.held ?? [];
    this.#offer = undefined;
    for (const event of held) {
      if (event.type === "response.output_audio.delta") this.takeAudio(event);
      else this.#route(event);
    }
  }

  #route(event: ResponseEvent): void {
    if (event.type === "response.created" && (this.#unwanted || !this.#reply?.awaitsResponse)) {
      const { id } = event.response;
      this.#unwanted = { id, spoken: new Set() };
      if (id === this.#activeId) this.#channel.send({ type: "response.cancel", response_id: id });
    } else if (event.type === "response.done" && !this.#reply?.isFor(event.response.id)) {
      this.#clearUp(event.response);
    } else {
      if (event.type === "response.done" && event.response.status === "failed")
        this.#refuseCalls(event.response);
      this.#reply?.take(event);
    }
  }

  /** The model must not think that the caller has heard a response which was not the call's. */
  #clearUp(response: FinishedResponse): void {
    this.#refuseCalls(response);
    if (response.id === this.#unwanted?.id) {
      for (const itemId of this.#unwanted.spoken) this.#channel.truncate(itemId, 0);
      this.#unwanted = undefined;
    }
    if (this.#unwanted || !this.#reply?.awaitsResponse) return;
    if (this.#reply.waitsForRival) this.#reply.ask();
    // Its request is on its way, unless that is what won the race and was taken for voice detection's.
    else this.#overdue.set(START_MS);
  }

  #refuseCalls(response: FinishedResponse): void {
    for (const { id } of completedCalls(response)) this.#channel.refuse(id);
  }
}
