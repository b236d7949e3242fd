import type { Socket } from "node:net";
import type { WebSocket } from "ws";
import { Shortcut } from "../../../src/host/websocket/shortcut.ts";

/**
 * A WebSocket on which messages that are ready together go in one write, as they would share a packet.
 * It takes the shortcut, or the load would fall behind before a bridge did.
 */
export class Wire {
  readonly socket: WebSocket;
  readonly #tcp: Socket;
  readonly #shortcut: Shortcut;

  constructor(socket: WebSocket, tcp: Socket, side: "server" | "client") {
    this.socket = socket;
    this.#tcp = tcp;
    this.#shortcut = new Shortcut(socket, side);
    this.#shortcut.attach(tcp);
  }

  listen(take: (text: string) => void): void {
    this.#shortcut.listener = { receive: take };
    this.socket.on("message", (data) => take(data.toString()));
  }

  /** The texts must be ASCII. */
  send(texts: readonly string[]): void {
    if (texts.length > 1) this.#tcp.cork();
    for (const text of texts) this.#shortcut.send(text);
    if (texts.length > 1) this.#tcp.uncork();
  }
}

/** The audio in a message, found without parsing it, so that the load costs less than the bridges do. */
export function audioIn(text: string, field: '"payload":"' | '"audio":"'): Buffer | undefined {
  const at = text.indexOf(field) + field.length;
  return at < field.length ? undefined : Buffer.from(text.slice(at, text.indexOf('"', at)), "base64");
}
