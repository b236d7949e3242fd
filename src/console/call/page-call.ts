import type { BrowserTicket, ServerFrame } from "../../carriers/browser/protocol.ts";
import { ApiError } from "../app/api.ts";
import { type Loudspeaker, openLoudspeaker } from "../sound/loudspeaker.ts";
import { Microphone } from "../sound/microphone.ts";
import type { PageEvent } from "./page-event.ts";
import { Stream } from "./stream.ts";

/** One call from this page: it joins the microphone and the loudspeaker to a stream, and takes them down. */
export class PageCall {
  readonly #emit: (event: PageEvent) => void;
  readonly #microphone: Microphone;
  #context: AudioContext | undefined;
  #loudspeaker: Loudspeaker | undefined;
  #stream: Stream | undefined;
  #answered = false;
  #over = false;

  constructor(emit: (event: PageEvent) => void) {
    this.#emit = (event) => this.#over || emit(event);
    this.#microphone = new Microphone({
      frame: (mulaw, level) => {
        this.#stream?.send({ event: "media", media: { payload: btoa(String.fromCharCode(...mulaw)) } });
        this.#emit({ type: "level", level });
      },
      status: (status) => this.#emit({ type: "microphone", status }),
    });
  }

  get over(): boolean {
    return this.#over;
  }

  /** Call this within a click: browsers start sound for nothing else. */
  place(ticket: () => Promise<BrowserTicket>): void {
    this.#connect(ticket).catch((error: unknown) => {
      const problem =
        error instanceof ApiError
          ? error.message
          : `This browser could not start the call (${error}). Reload the page and try again.`;
      this.#finish({ type: "not_placed", problem });
    });
  }

  press(digit: string): void {
    this.#stream?.send({ event: "dtmf", dtmf: { digit } });
  }

  type(text: string): void {
    this.#stream?.send({ event: "text", text });
  }

  mute(muted: boolean): void {
    this.#microphone.mute(muted);
    this.#emit({ type: "muted", muted });
  }

  skipMicrophone(): void {
    this.#microphone.close();
  }

  hangUp(): void {
    this.#stream?.send({ event: "stop" });
    this.#finish({ type: "ended", cause: "caller_hung_up" });
  }

  async #connect(ticket: () => Promise<BrowserTicket>): Promise<void> {
    const context = new AudioContext();
    this.#context = context;
    // The ticket lasts a minute, and a permission prompt can stay open for longer.
    await this.#microphone.open(context);
    if (this.#over) return;
    this.#loudspeaker = await openLoudspeaker(context, {
      played: (name) => this.#stream?.send({ event: "mark", mark: { name } }),
      overflowed: () => this.#finish({ type: "ended", cause: "playback_stalled" }),
    });
    if (this.#over) return;
    const { streamPath } = await ticket();
    if (this.#over) return;
    this.#stream = new Stream(streamPath, {
      frame: (frame) => this.#take(frame),
      lost: () => this.#finish({ type: "ended", cause: this.#answered ? "stream_lost" : "not_answered" }),
    });
  }

  #take(frame: ServerFrame): void {
    this.#answered = true;
    if (frame.event === "media") {
      this.#loudspeaker?.play(Uint8Array.from(atob(frame.media.payload), (byte) => byte.charCodeAt(0)));
    } else if (frame.event === "mark") this.#loudspeaker?.mark(frame.mark.name);
    else if (frame.event === "clear") this.#loudspeaker?.clear();
    else if (frame.show.type === "ended") this.#finish(frame.show);
    else this.#emit(frame.show);
  }

  #finish(last: PageEvent): void {
    if (this.#over) return;
    this.#stream?.close();
    this.#microphone.close();
    void this.#context?.close();
    this.#emit(last);
    this.#over = true;
  }
}
