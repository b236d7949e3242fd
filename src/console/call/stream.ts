import type { PageFrame, ServerFrame } from "../../carriers/browser/protocol.ts";

const OPEN_DEADLINE_MS = 15_000;
/** About two seconds of frames. Speech that is later than that is worse than a gap. */
const MAX_UNSENT_AUDIO_BYTES = 32 * 1024;
const MAX_UNSENT_BYTES = 256 * 1024;

export interface StreamListener {
  frame(frame: ServerFrame): void;
  lost(): void;
}

/** The call's WebSocket. */
export class Stream {
  readonly #socket: WebSocket;
  readonly #listener: StreamListener;
  readonly #deadline: ReturnType<typeof setTimeout>;

  /** `path` starts at the page's own address, which need not be the root. */
  constructor(path: string, listener: StreamListener) {
    const url = new URL(`.${path}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.#listener = listener;
    this.#deadline = setTimeout(listener.lost, OPEN_DEADLINE_MS);
    this.#socket = new WebSocket(url);
    this.#socket.onopen = () => {
      clearTimeout(this.#deadline);
      this.send({ event: "start" });
    };
    this.#socket.onmessage = ({ data }) => listener.frame(JSON.parse(data) as ServerFrame);
    this.#socket.onclose = listener.lost;
  }

  send(frame: PageFrame): void {
    const { readyState, bufferedAmount } = this.#socket;
    if (readyState !== WebSocket.OPEN) return;
    if (bufferedAmount > MAX_UNSENT_BYTES) this.#listener.lost();
    else if (frame.event !== "media" || bufferedAmount <= MAX_UNSENT_AUDIO_BYTES) {
      this.#socket.send(JSON.stringify(frame));
    }
  }

  close(): void {
    clearTimeout(this.#deadline);
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close(1000);
  }
}
