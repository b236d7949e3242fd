import { type ReplyListener, type ToolCall, VoiceError } from "../../call/voice-model.ts";
import { Alarm } from "../../host/alarm.ts";
import type { Clock } from "../../host/clock.ts";
import type { AudioEvent, Problem, ServerEvent } from "./events.ts";
import { failureOf } from "./failures.ts";

export const REPLY_SILENCE_MS = 10_000;

export type ResponseEvent = Exclude<Extract<ServerEvent, { type: `response.${string}` }>, AudioEvent>;

export type FinishedResponse = Extract<ResponseEvent, { type: "response.done" }>["response"];

/** A call that was cut off has its arguments closed too, so only the item's status shows that it is whole. */
export function completedCalls({ output }: FinishedResponse): ToolCall[] {
  return output
    .filter((item) => item.type === "function_call" && item.status === "completed")
    .map((it) => ({ id: it.call_id ?? "", name: it.name ?? "", arguments: it.arguments ?? "" }));
}

export interface ResponseControls {
  /** Gives the request's id, which its response may bear as `metadata.request`. */
  ask(): string;
  cancel(responseId: string): void;
}

/** One reply that the call wants, until its `response.done`. It takes the first response that it is shown. */
export class PendingReply {
  readonly #result = Promise.withResolvers<ToolCall[]>();
  readonly done: Promise<ToolCall[]> = this.#result.promise.finally(() => this.#release());
  readonly #channel: ResponseControls;
  readonly #listener: ReplyListener;
  readonly #signal: AbortSignal;
  readonly #silence: Alarm;
  #requestId: string | undefined;
  #responseId: string | undefined;
  #itemId = "";

  constructor(channel: ResponseControls, listener: ReplyListener, signal: AbortSignal, clock: Clock) {
    this.#channel = channel;
    this.#listener = listener;
    this.#signal = signal;
    this.#silence = new Alarm(clock, () =>
      this.fail(new VoiceError(`OpenAI's reply was silent for ${REPLY_SILENCE_MS / 1000} s.`, "give_up")),
    );
    signal.addEventListener("abort", this.#cancel);
    this.#silence.set(REPLY_SILENCE_MS);
  }

  get awaitsResponse(): boolean {
    return this.#responseId === undefined;
  }

  /** Missing until it is asked for, and again if that request loses a race or is disowned. */
  get requestId(): string | undefined {
    return this.#requestId;
  }

  ask(): void {
    if (!this.awaitsResponse) return;
    if (this.#signal.aborted) this.#result.resolve([]);
    else this.#requestId = this.#channel.ask();
  }

  disown(): void {
    this.#requestId = undefined;
  }

  isFor(responseId: string): boolean {
    return responseId === this.#responseId;
  }

  takeAudio({ response_id, item_id, delta }: AudioEvent): void {
    if (response_id !== this.#responseId) return;
    this.#silence.set(REPLY_SILENCE_MS);
    // The very same string is compared without being read.
    if (item_id !== this.#itemId) this.#itemId = item_id;
    this.#listener.audio(this.#itemId, delta);
  }

  take(event: ResponseEvent): void {
    if (event.type === "response.created") {
      this.#responseId ??= event.response.id;
      if (this.#signal.aborted) this.#cancel();
    }
    if (("response" in event ? event.response.id : event.response_id) !== this.#responseId) return;
    this.#silence.set(REPLY_SILENCE_MS);
    if (event.type === "response.output_audio_transcript.done") {
      this.#listener.itemDone(event.item_id, event.transcript);
    } else if (event.type === "response.done") {
      this.#finish(event.response);
    }
  }

  /** False when the error is about something else. */
  takeError(problem: Problem): boolean {
    if (!this.#requestId || problem.event_id !== this.#requestId) return false;
    this.fail(failureOf("OpenAI refused to reply", problem));
    return true;
  }

  fail(error: Error): void {
    this.#result.reject(error);
  }

  #finish(response: FinishedResponse): void {
    const { status, status_details } = response;
    if (status === "failed") {
      this.fail(failureOf("OpenAI's reply failed", status_details?.error));
      return;
    }
    this.#result.resolve(completedCalls(response));
  }

  readonly #cancel = (): void => {
    if (this.#responseId) this.#channel.cancel(this.#responseId);
  };

  #release(): void {
    this.#silence.clear();
    this.#signal.removeEventListener("abort", this.#cancel);
  }
}
