import type { ReplyListener, ToolCall } from "../../call/voice-model.ts";
import { Alarm } from "../../host/alarm.ts";
import type { Clock } from "../../host/clock.ts";
import type { AudioEvent, Problem } from "./events.ts";
import {
  completedCalls,
  type FinishedResponse,
  PendingReply,
  type ResponseControls,
  type ResponseEvent,
} from "./pending-reply.ts";

/** Voice detection starts its response with the end of the turn. One that has not begun by now is not waited for. */
export const START_MS = 500;
export const COLLISION = "conversation_already_has_active_response";

/** The session, as far as its responses need it. */
export interface ResponseChannel extends ResponseControls {
  /** The call will never see this tool call, which must still have its output. */
  refuse(callId: string): void;
  truncate(itemId: string, playedMs: number): void;
  erase(itemId: string): void;
}

/** Where in the caller's audio a turn ended, if the service is to answer it unasked. */
export interface EarlyReply {
  endMs: number;
  /** A swap was still unconfirmed, so it may be made under the view before. */
  stale: boolean;
}

/** A response that is not the call's. It has no id until it begins. */
interface Rival {
  id?: string;
  /** `crossed`: it is the answer to a request of ours that has been disowned, or what beat that request. */
  why?: "overdue" | "crossed";
  spoken: Set<string>;
}

/**
 * Gives each response of a session to the reply that the call wants, or else cancels it unheard. A response that
 * voice detection starts saves a round trip, so it is on offer until the work in hand is done. The call takes it
 * only if it was made from all that the model has been told.
 */
export class Responses {
  #reply: PendingReply | undefined;
  #offer: (EarlyReply & { held: (ResponseEvent | AudioEvent)[] }) | undefined;
  #rival: Rival | undefined;
  #activeId: string | undefined;
  #disowned: string | undefined;
  /** A response has named its request. Until one does, only their order tells whose they are. */
  #named = false;
  /** The conversation has been dropped since the call's last reply began, so a rival may quote what is gone. */
  #forgotten = false;
  readonly #channel: ResponseChannel;
  readonly #clock: Clock;
  readonly #overdue: Alarm;

  constructor(channel: ResponseChannel, clock: Clock) {
    this.#channel = channel;
    this.#clock = clock;
    this.#overdue = new Alarm(clock, () => this.#stopWaiting());
  }

  turnEnded(early: EarlyReply | undefined): void {
    this.#decline();
    // The service starts none beside another.
    if (!early || this.#activeId) return;
    const unusable = early.stale || this.#reply || this.#rival;
    const offer = { ...early, held: [] };
    this.#offer = offer;
    this.#overdue.set(START_MS);
    if (unusable) this.#decline();
    else setImmediate(() => this.#offer === offer && this.#decline());
  }

  /** `toldAtMs`: how much of the caller's audio had been sent when the model was last told anything else. */
  reply(listener: ReplyListener, signal: AbortSignal, toldAtMs: number): Promise<ToolCall[]> {
    if (this.#offer && toldAtMs >= this.#offer.endMs) this.#decline();
    const reply = new PendingReply(this.#channel, listener, signal, this.#clock);
    this.#reply = reply;
    if (this.#offer) this.#release();
    else if (!this.#rival || this.#rival.why === "overdue") reply.ask();
    return reply.done.finally(() => {
      this.#reply = undefined;
    });
  }

  forget(): void {
    this.#forgotten = true;
  }

  takeAudio(event: AudioEvent): void {
    if (this.#offer) this.#offer.held.push(event);
    else if (event.response_id === this.#rival?.id) this.#rival.spoken.add(event.item_id);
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
    if (problem.code === "response_cancel_not_active") return true;
    const reply = this.#reply;
    if (problem.code !== COLLISION) return reply?.takeError(problem) ?? false;
    // Voice detection can lose a race too, and its refusal names no request. But nor may that of ours.
    const request = problem.event_id;
    if (request && request !== reply?.requestId) return request === this.#disowned;
    if (!reply?.requestId || !reply.awaitsResponse) return true;
    if (!this.#activeId) this.#disown(reply);
    else if (request) reply.disown();
    return true;
  }

  fail(error: Error): void {
    this.#offer = undefined;
    this.#overdue.clear();
    this.#reply?.fail(error);
  }

  #decline(): void {
    if (!this.#offer) return;
    this.#rival = { spoken: new Set() };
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

  /** An early reply that begins after this is a rival, as the call may have moved on. */
  #stopWaiting(): void {
    this.#offer = undefined;
    this.#rival = this.#rival?.why === "crossed" ? undefined : { why: "overdue", spoken: new Set() };
    if (!this.#reply?.requestId) this.#reply?.ask();
  }

  #route(event: ResponseEvent): void {
    if (event.type === "response.created") {
      const { id, metadata } = event.response;
      const wanted = this.#isWanted(metadata?.request);
      this.#named ||= metadata?.request !== undefined;
      this.#forgotten &&= !wanted;
      this.#rival = wanted ? undefined : { id, spoken: new Set() };
      if (wanted) this.#reply?.take(event);
      else if (id === this.#activeId) this.#channel.cancel(id);
    } else if (event.type === "response.done" && !this.#reply?.isFor(event.response.id)) {
      this.#clearUp(event.response);
    } else {
      if (event.type === "response.done" && event.response.status === "failed")
        this.#refuseCalls(event.response);
      this.#reply?.take(event);
    }
  }

  #isWanted(request: unknown): boolean {
    if (!this.#reply?.awaitsResponse) return false;
    const { requestId } = this.#reply;
    if (request !== undefined) return request === requestId;
    return !this.#rival && !(this.#named && requestId);
  }

  /** The model must not think that the caller has heard a response which was not the call's. */
  #clearUp(response: FinishedResponse): void {
    const rival = response.id === this.#rival?.id ? this.#rival : undefined;
    if (this.#forgotten) {
      for (const { id } of response.output) if (id) this.#channel.erase(id);
    } else {
      this.#refuseCalls(response);
      for (const itemId of rival?.spoken ?? []) this.#channel.truncate(itemId, 0);
      // Words can come ahead of their audio, and then there is nothing to truncate.
      for (const { id, type } of rival ? response.output : [])
        if (id && type === "message" && !rival?.spoken.has(id)) this.#channel.erase(id);
    }
    if (rival) this.#rival = undefined;
    if (this.#rival || !this.#reply?.awaitsResponse) return;
    if (this.#reply.requestId) this.#disown(this.#reply);
    else this.#reply.ask();
  }

  /** Its request has crossed a rival that is not under way here. Whatever begins next is not the call's, and if nothing does, it asks again. */
  #disown(reply: PendingReply): void {
    this.#disowned = reply.requestId;
    reply.disown();
    this.#rival = { why: "crossed", spoken: new Set() };
    this.#overdue.set(START_MS);
  }

  #refuseCalls(response: FinishedResponse): void {
    for (const { id } of completedCalls(response)) this.#channel.refuse(id);
  }
}
