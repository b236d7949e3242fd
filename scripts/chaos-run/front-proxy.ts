import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { WebSocket, WebSocketServer } from "ws";
import type { StreamRecord } from "./facts.ts";
import { relay } from "./stream-relay.ts";
import type { Upstreams } from "./upstreams.ts";

const ANSWER_LIMIT_MS = 20_000;
const BAD_GATEWAY = 502;
/** A node that is passed over for the next, as by nginx's `proxy_next_upstream error timeout http_503`. */
const PASSED_OVER = [BAD_GATEWAY, 503];

export interface FrontProxy {
  url: string;
  streams: StreamRecord[];
  close(): void;
}

interface Reply {
  status: number;
  headers?: IncomingMessage["headers"];
  body?: Buffer;
}

async function ask(
  url: string,
  { method, headers, url: path }: IncomingMessage,
  body: Buffer,
): Promise<Reply> {
  const signal = AbortSignal.timeout(ANSWER_LIMIT_MS);
  try {
    const answer = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url, { method, path, headers, agent: false, signal }, resolve).on("error", reject).end(body),
    );
    return { status: answer.statusCode ?? BAD_GATEWAY, headers: answer.headers, body: await buffer(answer) };
  } catch {
    return { status: BAD_GATEWAY };
  }
}

/** Gives the open socket, or else the status of the refusal. */
function openSocket(url: string, incoming: IncomingMessage): Promise<WebSocket | number> {
  const passed = Object.entries(incoming.headers).filter(([name]) => !name.startsWith("sec-websocket-"));
  const socket = new WebSocket(url.replace("http", "ws") + incoming.url, {
    headers: Object.fromEntries(passed),
    perMessageDeflate: false,
    handshakeTimeout: ANSWER_LIMIT_MS,
  });
  return new Promise((resolve) => {
    socket
      .on("open", () => {
        // Until the relay listens, lest a first frame or the close be missed.
        socket.pause();
        resolve(socket);
      })
      .on("error", () => resolve(BAD_GATEWAY))
      .on("unexpected-response", (_request, { statusCode = BAD_GATEWAY }) => {
        resolve(statusCode);
        socket.terminate();
      });
  });
}

/** What the carriers reach: a reverse proxy for webhooks and streams. */
export async function startFrontProxy(upstreams: Upstreams): Promise<FrontProxy> {
  const streams: StreamRecord[] = [];
  const sockets = new WebSocketServer({ noServer: true });

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(incoming);
    let reply: Reply = { status: BAD_GATEWAY };
    for (const { url } of upstreams.next()) {
      reply = await ask(url, incoming, body);
      if (!PASSED_OVER.includes(reply.status)) break;
    }
    response.writeHead(reply.status, reply.headers).end(reply.body);
  }

  async function upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    let status = BAD_GATEWAY;
    for (const { node, url } of upstreams.next()) {
      const answer = await openSocket(url, incoming);
      if (typeof answer !== "number") {
        const record: StreamRecord = { node, openedAt: Date.now() };
        sockets.handleUpgrade(incoming, socket, head, (carrier) => {
          streams.push(record);
          relay(carrier, answer, record);
        });
        // The carrier left while the node was being asked.
        if (!streams.includes(record)) answer.terminate();
        return;
      }
      status = answer;
      if (!PASSED_OVER.includes(status)) break;
    }
    socket.end(`HTTP/1.1 ${status} Refused\r\nConnection: close\r\n\r\n`);
  }

  const server = createServer((incoming, response) =>
    forward(incoming, response).catch(() => response.destroy()),
  );
  server.on("upgrade", (incoming, socket, head) => {
    socket.on("error", () => {});
    upgrade(incoming, socket, head).catch(() => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    streams,
    close() {
      for (const client of sockets.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}
