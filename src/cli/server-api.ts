import { ConfigError } from "../host/config-error.ts";
import { UsageError } from "./usage-error.ts";

const REQUEST_LIMIT_MS = 20_000;

/** With a body it is a POST, unless `method` says otherwise. */
export type Api = (path: string, body?: object, method?: string) => Promise<unknown>;

type Send = (path: string, init: RequestInit) => Promise<Response>;

export function apiAt(url: string, token: string): Api {
  const send: Send = (path, init) =>
    fetch(`${url}/api${path}`, { ...init, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) }).catch(() =>
      Promise.reject(new Error(`The server at ${url} does not answer.`)),
    );
  return apiThrough(send, `The server at ${url}`, token);
}

export function apiThrough(send: Send, who: string, token: string): Api {
  return async (path, body, method = body ? "POST" : "GET") => {
    const response = await send(path, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { body: JSON.stringify(body) }),
    });
    const json: unknown = await response.json().catch(() => ({}));
    if (response.ok) return json;
    if (response.status === 401) throw new ConfigError(`${who} has another ADMIN_TOKEN.`);
    const message = String(Object(json).error ?? `${who} answered ${response.status}.`);
    throw response.status === 400 ? new UsageError(message) : new Error(message);
  };
}

/** Many development servers answer 200 on any path, and must not be sent the token. */
export function isUp(url: string): Promise<boolean> {
  return fetch(`${url}/healthz`, { signal: AbortSignal.timeout(REQUEST_LIMIT_MS) })
    .then(async (response) => Object(await response.json()).ok === true)
    .catch(() => false);
}
