import { request } from "node:http";
import { mediaType, readText } from "../strict/loopback-server.ts";
import type { ConnectOptions } from "./types.ts";

const LOOPBACK = /^(127(\.\d+){3}|localhost|\[::1\])$/;

export interface Webhook {
  url: string;
  headers: Record<string, string>;
  body: string;
  /** `on`: "4xx", "5xx", "ct" for no connection, "rt" for no reply, or "all". */
  retries?: { count: number; on: string[] };
}

export interface WebhookReply {
  status: number;
  ok: boolean;
  type: string;
  text: string;
}

/** The only way out of a simulated carrier: maps the server's public addresses to its loopback one. */
export class Route {
  readonly publicBase: string;
  readonly proxyHeaders: Record<string, string>;
  readonly #localBase: string;

  constructor({ serverUrl, publicUrl }: ConnectOptions) {
    const server = new URL(serverUrl);
    if (server.protocol !== "http:" || !LOOPBACK.test(server.hostname)) {
      throw new Error(
        `serverUrl must be an http address on loopback, such as http://127.0.0.1:3000. Got ${serverUrl}.`,
      );
    }
    const outside = new URL(publicUrl ?? server);
    this.#localBase = (server.origin + server.pathname).replace(/\/$/, "");
    this.publicBase = (outside.origin + outside.pathname).replace(/\/$/, "");
    this.proxyHeaders = publicUrl
      ? { "x-forwarded-proto": outside.protocol.slice(0, -1), "x-forwarded-host": outside.host }
      : {};
  }

  /** Throws if the address is not the server's. */
  local(url: string, scheme: "http" | "ws"): string {
    const base = this.publicBase.replace(/^http/, scheme);
    const href = URL.parse(url)?.href;
    if (!href?.startsWith(`${base}/`) || href.includes("#")) {
      throw new Error(`The URL ${url} is not an address under ${base}/.`);
    }
    return this.#localBase.replace(/^http/, scheme) + href.slice(base.length);
  }

  /** Says why an address is not the server's. */
  fault(url: string | undefined, scheme: "http" | "ws"): string | undefined {
    try {
      if (url !== undefined) this.local(url, scheme);
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  post({ url, headers, body }: Webhook, signal: AbortSignal): Promise<WebhookReply> {
    return new Promise((resolve, reject) => {
      const options = { method: "POST", headers: { ...this.proxyHeaders, ...headers }, agent: false, signal };
      request(this.local(url, "http"), options, (response) => {
        const status = response.statusCode ?? 0;
        const head = { status, ok: status >= 200 && status < 300, type: mediaType(response.headers) };
        readText(response).then((text) => resolve({ ...head, text }), reject);
      })
        .on("error", reject)
        .end(body);
    });
  }
}
