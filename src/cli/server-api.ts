import { ConfigError } from "../host/config-error.ts";
import { localUrl } from "../server/listen.ts";
import type { Settings } from "../server/settings.ts";
import { isOperatorToken } from "../store/operator-store.ts";
import { UsageError } from "./usage-error.ts";

export const REQUEST_LIMIT_MS = 20_000;
const MAX_PAGES = 200;

/** With a body it is a POST, unless `method` says otherwise. Bytes are sent as they are. */
export type Api = (path: string, body?: object, method?: string) => Promise<unknown>;

type Send = (path: string, init: RequestInit) => Promise<Response>;

/** A request that was answered, and refused. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly status: number;
  readonly body: unknown;

  constructor(message: string, status: number, body: unknown) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export function apiAt(url: string, token: string, limitMs: number = REQUEST_LIMIT_MS): Api {
  const send: Send = (path, init) =>
    fetch(`${url}/api${path}`, { ...init, signal: AbortSignal.timeout(limitMs) }).catch(() =>
      Promise.reject(new Error(`The server at ${url} does not answer.`)),
    );
  return apiThrough(send, `The server at ${url}`, token);
}

export function apiThrough(send: Send, who: string, token: string): Api {
  return async (path, body, method = body ? "POST" : "GET") => {
    const response = await send(path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { body: body instanceof Uint8Array ? body : JSON.stringify(body) }),
    });
    const json: unknown = await response.json().catch(() => undefined);
    if (response.ok && json === undefined) throw new Error(`${who} broke its answer off.`);
    if (response.ok) return json;
    throw refusalIn(response, json, who, token);
  };
}

export function refusalIn({ status }: Response, json: unknown, who: string, token: string): Error {
  if (status === 401) {
    return new ConfigError(
      isOperatorToken(token)
        ? `${who} does not know this OPERATOR_TOKEN. It may have been rotated, or its operator removed.`
        : `${who} has another ADMIN_TOKEN.`,
    );
  }
  const message = String(Object(json).error ?? `${who} answered ${status}.`);
  return status === 400 ? new UsageError(message) : new ApiError(message, status, json);
}

/** Many development servers answer 200 on any path, and must not be sent the token. */
function isUp(url: string): Promise<boolean> {
  return fetch(`${url}/healthz`, { signal: AbortSignal.timeout(REQUEST_LIMIT_MS) })
    .then(async (response) => Object(await response.json()).ok === true)
    .catch(() => false);
}

/** The address of the server on `HOST` and `PORT`, if one is up. In a user's app it is under `PUBLIC_URL`'s path. */
export async function runningServer({ host, port, publicUrl }: Settings): Promise<string | undefined> {
  if (port === 0) return undefined;
  const prefix = URL.parse(publicUrl ?? "")?.pathname.replace(/\/$/, "") ?? "";
  for (const path of new Set([prefix, ""])) {
    const url = localUrl(host, port) + path;
    if (await isUp(url)) return url;
  }
  return undefined;
}

/** Every item of `GET /api/<name>`, whose pages are `{ <name>, next }`. */
export async function allPages(api: Api, name: string): Promise<unknown[]> {
  const items: unknown[] = [];
  for (let pages = 0, query = ""; pages < MAX_PAGES; pages++) {
    const page = Object(await api(`/${name}${query}`)) as Record<string, unknown>;
    items.push(...[page[name]].flat());
    if (typeof page.next !== "string") return items;
    query = `?after=${encodeURIComponent(page.next)}`;
  }
  console.error(`Only the first ${items.length} ${name} are listed. The API has the rest.`);
  return items;
}
