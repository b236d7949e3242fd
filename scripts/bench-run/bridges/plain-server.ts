import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { announce, PUBLIC_URL } from "./contract.ts";

const TWIML = `<Response><Connect><Stream url="${PUBLIC_URL.replace("http", "ws")}/stream"/></Connect></Response>`;

/** The least that answers Twilio. It checks no signature. */
export function servePlainly(onCall: (phone: WebSocket) => void): void {
  const server = createServer((_, response) => response.setHeader("content-type", "text/xml").end(TWIML));
  new WebSocketServer({ server }).on("connection", onCall);
  server.listen(0, "127.0.0.1", () => announce(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
}
