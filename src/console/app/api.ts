import { credentials, signOut, WRONG_TOKEN } from "./token.ts";

const DEADLINE_MS = 20_000;

/** Its message is written for the person at the page. `status` is 0 when no answer came. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly status: number;
  readonly body: unknown;

  constructor(message: string, status: number, body?: unknown) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export interface Asking {
  /** In place of the one that this tab is signed in with. */
  token?: string | undefined;
  signal?: AbortSignal | undefined;
  deadlineMs?: number;
}

function unanswered(method: string): ApiError {
  const unsure = method === "GET" ? "then try again" : "and look whether this was done before you repeat it";
  return new ApiError(`The server does not answer. Check that it is still running, ${unsure}.`, 0);
}

async function ask<T>(
  method: string,
  path: string,
  body: unknown,
  { token: other, signal, deadlineMs = DEADLINE_MS }: Asking,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const token = other ?? credentials.get().token ?? "";
  const refuseToken = (): ApiError => {
    if (other) return new ApiError("The server did not accept that token.", 401);
    if (token === credentials.get().token) signOut(WRONG_TOKEN);
    return new ApiError(WRONG_TOKEN, 401);
  };
  // fetch would throw on such a header, which would look like a server that is down.
  if (!/^[ -~]+$/.test(token)) throw refuseToken();
  const response = await fetch(`api/${path}`, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { "content-type": "application/json" }),
    },
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(deadlineMs), ...(signal ? [signal] : [])]),
  }).catch(() => Promise.reject(unanswered(method)));
  if (response.ok) return read(response).catch(() => Promise.reject(unanswered(method)));
  if (response.status === 401) throw refuseToken();
  const answer: unknown = await response.json().catch(() => null);
  const message: unknown =
    Object(answer).error ?? `The server answered with status ${response.status}. Try again.`;
  throw new ApiError(String(message), response.status, answer);
}

/** `path` is what follows `/api/`. */
export function get<T>(path: string, asking: Asking = {}): Promise<T> {
  return ask("GET", path, undefined, asking, (response) => response.json());
}

export function post<T>(path: string, body: unknown = {}, asking: Asking = {}): Promise<T> {
  return ask("POST", path, body, asking, (response) => response.json());
}

export function getFile(path: string, asking: Asking = {}): Promise<Blob> {
  return ask("GET", path, undefined, { deadlineMs: 120_000, ...asking }, (response) => response.blob());
}
