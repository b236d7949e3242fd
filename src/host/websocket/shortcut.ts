import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import { asciiIn, endOfFrame, frameOf } from "./framing.ts";
import { interceptReads } from "./intercept-reads.ts";

/**
 * Carries a WebSocket's short, whole, ASCII text frames past the stream layers of Node and `ws`, which cost more
 * for a frame of audio than all that a call does with it. Everything else is left to `ws`, in its place in the
 * stream: the handshake, control frames, fragments, long frames and every error.
 */
export class Shortcut {
  /** Gets the messages that take the shortcut. The socket's `message` event has the rest. */
  onText: ((text: string) => void) | undefined;
  readonly #socket: WebSocket;
  readonly #side: "server" | "client";
  #tcp: Duplex | undefined;
  /** The bytes that `ws` still lacks of a frame, or -1 once it is not known where frames begin. */
  #owed = 0;

  /** The socket must allow messages of 64 KiB. */
  constructor(socket: WebSocket, side: "server" | "client") {
    this.#socket = socket;
    this.#side = side;
  }

  /** The connection under the socket, before `ws` has read from it. Until then, all goes the long way. */
  attach(tcp: Duplex): void {
    this.#tcp = tcp;
    tcp.prependListener("data", (chunk: Buffer) => this.#follow(chunk));
    interceptReads(tcp, (bytes, length) => this.#take(bytes, length, tcp));
  }

  /** `text` must be ASCII. True if little is waiting to be sent, which spares the slow `bufferedAmount`. */
  send(text: string): boolean {
    const open = this.#socket.readyState === WebSocket.OPEN;
    const frame = open && frameOf(text, this.#side === "client");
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

  /** Gives how many bytes it has dealt with. Nothing overtakes what is waiting for `ws`. */
  #take(chunk: Buffer, length: number, tcp: Duplex): number {
    let at = 0;
    if (this.#owed !== 0 || tcp.readableLength > 0) return at;
    while (at < length && this.onText && tcp.readableFlowing && this.#socket.readyState === WebSocket.OPEN) {
      const end = endOfFrame(chunk, at);
      const text = end < 0 || end > length ? undefined : asciiIn(chunk, at, end, this.#side === "server");
      if (text === undefined) break;
      at = end;
      this.onText(text);
    }
    return at;
  }

  #follow(chunk: Buffer): void {
    let at = this.#owed;
    while (at >= 0 && at < chunk.length) at = endOfFrame(chunk, at);
    this.#owed = at < 0 ? -1 : at - chunk.length;
  }
}
