import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import { WebSocketServer } from "ws";
import { MAX_FRAME_BYTES } from "../carriers/media-stream.ts";
import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";

const REQUEST_LIMIT_MS = 15_000;

export interface Listener {
  url: string;
  close(): Promise<void>;
}

/** Where a server that listens on this host and port is reached from the same machine. */
export function localUrl(host: string, port: number): string {
  const reachable =
    host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  return `http://${reachable}:${port}`;
}

export function carrierSockets(): WebSocketServer {
  return new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
}

export async function listen(app: Hono, host: string, port: number): Promise<Listener> {
  const sockets = carrierSockets();
  const server = createAdaptorServer({
    fetch: app.fetch,
    overrideGlobalObjects: false,
    websocket: { server: sockets },
    serverOptions: { requestTimeout: REQUEST_LIMIT_MS, headersTimeout: REQUEST_LIMIT_MS },
  }) as Server;
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const code: unknown = Object(error).code;
    if (code === "EADDRINUSE")
      throw new ConfigError(`PORT ${port} is in use. Stop what uses it, or set PORT to another.`);
    if (code === "EACCES")
      throw new ConfigError(`PORT ${port} needs more rights. Set PORT to 1024 or above.`);
    throw new ConfigError(
      `HOST ${host} cannot be listened on (${messageOf(error)}). Use 127.0.0.1 or 0.0.0.0.`,
    );
  }
  return {
    url: localUrl(host, (server.address() as AddressInfo).port),
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}
