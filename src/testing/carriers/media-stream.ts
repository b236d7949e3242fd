import { WebSocket } from "ws";
import { mulawToAlaw } from "../../audio/g711.ts";
import { toBase64 } from "../strict/encoding.ts";
import type { Watch } from "../strict/watch.ts";
import type { Dialect } from "./dialect.ts";
import { FRAME_MS, type Frame } from "./line.ts";
import type { DialOptions } from "./types.ts";

const UNREAD_LIMIT = 8 << 20;
const ABNORMAL_CLOSURE = 1006;

export interface StreamListener {
  opened?(): void;
  message(data: Buffer, binary: boolean): void;
  closed?(): void;
}

/** One socket to the server. */
export class MediaStream {
  readonly dialect: Dialect;
  /** The answer to the upgrade. */
  status: number | undefined;
  error: Error | undefined;
  closeCode: number | undefined;
  readonly #socket: WebSocket;
  readonly #watch: Watch;
  #held: object[] = [];
  #chunks = 0;
  #ms = 0;

  constructor(
    url: string,
    headers: Record<string, string>,
    dialect: Dialect,
    watch: Watch,
    listener: StreamListener,
  ) {
    this.dialect = dialect;
    this.#watch = watch;
    this.#socket = new WebSocket(url, { headers, perMessageDeflate: false, maxPayload: UNREAD_LIMIT })
      .on("open", () => {
        this.status = 101;
        for (const frame of dialect.opening()) this.send(frame);
        listener.opened?.();
        watch.changed();
      })
      .on("unexpected-response", (_request, response) => {
        this.status = response.statusCode;
        this.drop();
      })
      .on("message", (data, binary) => {
        listener.message(data as Buffer, binary);
        watch.changed();
      })
      .on("error", (error) => {
        this.error = error;
        if (this.status === 101) watch.violation(`The stream broke the WebSocket protocol: ${error.message}`);
      })
      .on("close", (code) => {
        this.closeCode = code;
        listener.closed?.();
        watch.changed();
      });
  }

  get open(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Whether a frame is being kept back to be sent out of order. */
  get holding(): boolean {
    return this.open && this.#held.length > 0;
  }

  async closed(): Promise<{ code: number }> {
    await this.#watch.until(() => this.closeCode !== undefined, "the stream to close");
    return { code: this.closeCode ?? ABNORMAL_CLOSURE };
  }

  send(frame: object): void {
    this.sendRaw(JSON.stringify(frame));
  }

  sendRaw(data: string | Uint8Array): void {
    if (!this.open) return;
    this.#socket.send(data);
    if (this.#socket.bufferedAmount <= UNREAD_LIMIT) return;
    this.drop();
    this.#watch.violation("The server stopped reading the stream.");
  }

  carry(frame: Frame, { omitSilence, swapFrames }: DialOptions): void {
    if (!this.open) return;
    const fresh = omitSilence && !frame.speaking ? [] : this.#media(frame);
    const held = this.#held;
    this.#ms += FRAME_MS;
    this.#held = swapFrames && held.length === 0 ? fresh : [];
    if (this.#held.length === 0) for (const media of [...fresh, ...held]) this.send(media);
  }

  stop(): void {
    if (this.status === undefined) this.drop();
    if (!this.open) return;
    this.send(this.dialect.stop());
    this.#socket.close(1000);
  }

  drop(): void {
    this.#socket.terminate();
  }

  #media(frame: Frame): object[] {
    const chunk = ++this.#chunks;
    return this.dialect.tracks.map((track) => {
      const audio = this.dialect.codec === "PCMA" ? mulawToAlaw(frame[track]) : frame[track];
      return this.dialect.media(track, chunk, this.#ms, toBase64(audio));
    });
  }
}
