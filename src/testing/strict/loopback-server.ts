import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import type { Watch } from "./watch.ts";

const BODY_LIMIT = 1 << 20;

export interface HttpRequest {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface LoopbackServer {
  http: Server;
  origin: string;
  close(): Promise<void>;
}

export async function readText(message: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of message.setEncoding("utf8")) {
    text += chunk;
    if (text.length > BODY_LIMIT) throw new Error("The body is over 1 MiB.");
  }
  return text;
}

export function mediaType(headers: IncomingHttpHeaders): string {
  return headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export async function listen(
  watch: Watch,
  handle: (request: HttpRequest, response: ServerResponse) => void | Promise<void>,
): Promise<LoopbackServer> {
  const http = createServer(async (request, response) => {
    const { method = "", url: path = "", headers } = request;
    try {
      await handle({ method, path, headers, text: await readText(request) }, response);
    } catch (error) {
      // A client that gave up, such as one cut short by a barge-in, broke no rule.
      if (!request.errored) watch.violation(`${method} ${path} could not be served: ${error}`);
      response.destroy();
    }
    watch.changed();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    http,
    origin: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        http.close(() => resolve());
        http.closeAllConnections();
      }),
  };
}
