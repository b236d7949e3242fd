import type { IncomingMessage } from "node:http";
import type { WebSocketServerLike } from "@hono/node-server";
import { WebSocketServer } from "ws";
import { ConfigError } from "../../host/config-error.ts";
import { carrierSockets } from "../listen.ts";

/**
 * The Node adapter takes one WebSocket server for a whole app. This keeps two behind it, so that the host's
 * sockets get none of our limits, and its listeners none of our calls.
 */
export class SharedSockets {
  readonly #ours = carrierSockets();
  readonly #claimed = new WeakSet<IncomingMessage>();

  claim(request: IncomingMessage): void {
    this.#claimed.add(request);
  }

  beside(theirs: WebSocketServerLike = new WebSocketServer({ noServer: true })): WebSocketServerLike {
    if (!theirs.options?.noServer)
      throw new ConfigError("Give websocket() a WebSocketServer that was made with { noServer: true }.");
    const both: WebSocketServerLike[] = [this.#ours, theirs];
    const serverFor = (request: IncomingMessage): WebSocketServerLike =>
      this.#claimed.has(request) ? this.#ours : theirs;
    const shared: WebSocketServerLike = {
      options: { noServer: true },
      on(event: string, listener: unknown) {
        for (const server of both) Reflect.apply(server.on, server, [event, listener]);
        return shared;
      },
      off(event, listener) {
        for (const server of both) server.off(event, listener);
        return shared;
      },
      emit: (event, socket, request) => serverFor(request).emit(event, socket, request),
      handleUpgrade: (request, ...rest) => serverFor(request).handleUpgrade(request, ...rest),
      close() {
        for (const server of both) server.close();
      },
    };
    return shared;
  }

  /** Ends ours alone. */
  terminate(): void {
    for (const socket of this.#ours.clients) socket.terminate();
  }
}
