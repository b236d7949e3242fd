import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import { asciiIn, endOfFrame, frameOf } from "./framing.ts";
import { interceptReads, type Reader } from "./intercept-reads.ts";

export interface TextListener {
  receive(text: string): void;
}

/**
 * Carries a WebSocket's short, whole, ASCII text frames past the stream layers of Node and `ws`, which cost more
 * for a frame of audio than all that a call does with it. Everything else is left to `ws`, in its place in the
 * stream: the handshake, control frames, fragments, long frames and every error.
 */
export class Shortcut implements Reader {
  /** Gets the messages that take the shortcut. The socket's `message` event has the rest. */
  listener: TextListener | undefined;
  /** `ws` was found to have nothing in hand, and has been given nothing since. */
  #clear = false;
  #tcp: Duplex | undefined;
  readonly #socket: WebSocket;
  readonly #isServer: boolean;
  /** The bytes that `ws` still lacks of a frame, or -1 once it is not known where frames begin. */
  #owed = 0;
  #gathering = false;

  /** The socket must allow messages of 64 KiB. */
  constructor(socket: WebSocket, side: "server" | "client") {
    this.#socket = socket;
    this.#isServer = side === "server";
  }

  /** The connection under the socket, before `ws` has read from it. Until then, all goes the long way. */
  attach(tcp: Duplex): void {
    this.#tcp = tcp;
    tcp.prependListener("data", (chunk: Buffer) => this.#follow(chunk));
    tcp.on("pause", () => {
      this.#clear = false;
    });
    interceptReads(tcp, this);
  }

  /** `text` must be ASCII. True if little is waiting to be sent, which spares the slow `bufferedAmount`. */
  send(text: string): boolean {
    const open = this.#socket.readyState === WebSocket.OPEN;
    const frame = open && frameOf(text, !this.#isServer);
    if (frame && this.#tcp) return this.#tcp.write(frame, "latin1");
    this.#socket.send(text);
    return false;
  }

  /** Like `send`, for text in any language. */
  sendAny(text: string): boolean {
    if (Buffer.byteLength(text) === text.length) return this.send(text);
    this.#socket.send(text);
    return false;
  }

  /**
   * Over TLS, what is sent from now on goes in one write, at `flush` or once the work in hand is done: a second write
   * would wait for the event loop's next round. Without TLS it does not, and separate writes arrive sooner.
   */
  gather(): void {
    if (this.#gathering || !(this.#tcp instanceof TLSSocket)) return;
    this.#gathering = true;
    this.#tcp.cork();
    process.nextTick(() => this.flush());
  }

  flush(): void {
    if (!this.#gathering) return;
    this.#gathering = false;
    this.#tcp?.uncork();
  }

  /** Nothing overtakes what is waiting for `ws`. */
  take(chunk: Buffer, length: number): number {
    let at = 0;
    this.#clear ||= this.#isClear();
    while (at < length && this.#clear && this.listener) {
      const end = endOfFrame(chunk, at);
      const text = end < 0 || end > length ? undefined : asciiIn(chunk, at, end, this.#isServer);
      if (text === undefined) break;
      at = end;
      this.listener.receive(text);
    }
    if (at < length) this.#clear = false;
    return at;
  }

  #isClear(): boolean {
    const flowing = this.#tcp?.readableLength === 0 && this.#tcp.readableFlowing === true;
    return flowing && this.#owed === 0 && this.#socket.readyState === WebSocket.OPEN;
  }

  #follow(chunk: Buffer): void {
    let at = this.#owed;
    while (at >= 0 && at < chunk.length) at = endOfFrame(chunk, at);
    this.#owed = at < 0 ? -1 : at - chunk.length;
  }
}
