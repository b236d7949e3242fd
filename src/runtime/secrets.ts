import { randomUUID } from "node:crypto";
import type { Secret } from "../core/values/secret.ts";
import { Recent } from "../host/recent.ts";

const MAX_SECRETS = 64;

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
    if (value === undefined) throw new Error("This secret is no longer held. Ask the caller for it again.");
    return value;
  }

  /** For free text that may quote a secret, such as an effect's error. */
  scrub(text: string): string {
    return [...this.#values.values()].reduce((rest, value) => rest.replaceAll(value, "[secret]"), text);
  }
}
