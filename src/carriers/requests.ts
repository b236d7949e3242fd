import { type Clock, pause } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { HttpError } from "../host/http.ts";

const RETRY_DELAYS_MS = [250, 1_000];
const BODY_LIMIT_MS = 5_000;

/** A request's own deadline ends with the response's head. */
export function readJson(clock: Clock, response: Response): Promise<unknown> {
  return withDeadline(clock, BODY_LIMIT_MS, "The carrier's reply", response.json());
}

/** The request may have been acted on, although no success came back. */
export function mayHaveActed(error: unknown): boolean {
  return error instanceof HttpError && (error.status === undefined || error.status >= 500);
}

/** The same request may succeed later. */
export function mayPass(error: unknown): boolean {
  return mayHaveActed(error) || (error instanceof HttpError && error.status === 429);
}

/** Only for a request that does no harm when it is acted on twice. */
export async function withRetries<T>(clock: Clock, send: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!mayPass(error)) throw error;
      await pause(clock, delay);
    }
  }
  return send();
}
