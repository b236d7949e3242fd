import { createHmac } from "node:crypto";
import type { Clock } from "../host/clock.ts";
import { sameSecret } from "../host/same-secret.ts";

export const TOKEN_LIFE_MS = 60_000;

/** Tokens that open one call's stream for a minute. They are signed, not stored, so any node can check one. */
export class StreamTokens {
  readonly #key: Buffer;
  readonly #clock: Clock;

  constructor(carrier: string, secret: string, clock: Clock) {
    this.#key = createHmac("sha256", secret).update(`ringfence stream token for ${carrier}`).digest();
    this.#clock = clock;
  }

  issue(callId: string): string {
    return this.#sign(callId, this.#clock.now() + TOKEN_LIFE_MS);
  }

  opens(token: string, callId: string): boolean {
    const expiresAt = Number(token.split(".")[0]);
    return expiresAt > this.#clock.now() && sameSecret(token, this.#sign(callId, expiresAt));
  }

  #sign(callId: string, expiresAt: number): string {
    return `${expiresAt}.${createHmac("sha256", this.#key).update(`${expiresAt} ${callId}`).digest("base64url")}`;
  }
}
