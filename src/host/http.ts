import type { Clock } from "./clock.ts";

export class HttpError extends Error {
  override name = "HttpError";
  /** Undefined when no answer came. */
  readonly status: number | undefined;
  readonly body: string;

  constructor(message: string, status?: number, body = "") {
    super(message);
    this.status = status;
    this.body = body;
  }
}

const REQUEST_LIMIT_MS = 5_000;

/** A request to a vendor. It has a deadline up to the response's head, and any status but success is an `HttpError`. */
export async function request(
  clock: Clock,
  vendor: string,
  url: string,
  init: RequestInit,
): Promise<Response> {
  const limit = new AbortController();
  const cancel = clock.after(REQUEST_LIMIT_MS, () =>
    limit.abort(new Error(`no answer in ${REQUEST_LIMIT_MS} ms`)),
  );
  try {
    const signal = AbortSignal.any([limit.signal, ...(init.signal ? [init.signal] : [])]);
    const response = await fetch(url, { ...init, signal, redirect: "error" });
    if (response.ok) return response;
    const body = (await response.text()).slice(0, 2_000);
    const hint = response.status === 401 || response.status === 403 ? " Check the credentials." : "";
    throw new HttpError(`${vendor} answered ${response.status}.${hint}`, response.status, body);
  } catch (error) {
    if (error instanceof HttpError) throw error;
    const cause = Object(Object(error).cause ?? error) as { message?: string; code?: string };
    throw new HttpError(`${vendor} could not be reached: ${cause.message || cause.code}.`);
  } finally {
    cancel();
  }
}
