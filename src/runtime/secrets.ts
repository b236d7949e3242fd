import { randomUUID } from "node:crypto";
import { isRecord, type Json } from "../core/json.ts";
import type { Secret } from "../core/values/secret.ts";
import { Recent } from "../host/recent.ts";

const MAX_SECRETS = 64;
/** A shorter one can equal some other value by chance, and blanking that would both spoil it and tell the secret. */
const UNMISTAKABLE_LENGTH = 8;

/** For an effect's output, in which a provider may have echoed a card number. */
export function withoutSecrets(output: Json, opened: readonly string[]): Json {
  const secrets = opened.filter(({ length }) => length >= UNMISTAKABLE_LENGTH);
  const scrub = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(scrub);
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, scrub(it)]));
    const found = secrets.filter((secret) => String(value).includes(secret));
    return found.reduce<Json>((rest, secret) => String(rest).replaceAll(secret, "[secret]"), value);
  };
  return secrets.length > 0 ? scrub(output) : output;
}

export class SecretLostError extends Error {
  override name = "SecretLostError";
}

/** One run's secret values. They live in memory and nowhere else. */
export class Secrets {
  readonly #values = new Recent<string, string>(MAX_SECRETS);

  conceal(value: string): Secret {
    const secret = randomUUID();
    this.#values.set(secret, value);
    return { secret };
  }

  open(handle: Secret): string {
    const value = this.#values.get(handle?.secret);
    if (value === undefined)
      throw new SecretLostError("This secret is no longer held. Ask the caller for it again.");
    return value;
  }

  /** For free text that may quote a secret, such as an effect's error. */
  scrub(text: string): string {
    return [...this.#values.values()].reduce((rest, value) => rest.replaceAll(value, "[secret]"), text);
  }
}
