import type { Socket } from "node:net";
import type { WebSocket } from "ws";

/** A WebSocket on which messages that are ready together go in one write, as they would share a packet. */
export class Wire {
  readonly socket: WebSocket;
  readonly #tcp: Socket;

  constructor(socket: WebSocket, tcp: Socket) {
    this.socket = socket;
    this.#tcp = tcp;
  }

  send(texts: readonly string[]): void {
    this.#tcp.cork();
    for (const text of texts) this.socket.send(text);
    this.#tcp.uncork();
  }
}

/** The audio in a message, found without parsing it, so that the load costs less than the bridges do. */
export function audioIn(text: string, field: '"payload":"' | '"audio":"'): Buffer | undefined {
  const at = text.indexOf(field) + field.length;
  return at < field.length ? undefined : Buffer.from(text.slice(at, text.indexOf('"', at)), "base64");
}
