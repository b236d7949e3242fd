import { FlowError } from "../errors.ts";
import { isRecord } from "../json.ts";
import type { Value } from "./value.ts";

/** Stands for a secret value in the machine and the journal. An effect reads it with `open`. */
export type Secret = { readonly secret: string };

/**
 * Digits that the machine and the journal never hold. They are keyed in, and the caller's audio is
 * withheld from the model meanwhile. With `spoken`, the caller may say them too, so the model hears them.
 *
 * @example params: { pin: secret(digits(4)) }
 */
export function secret(inner: Value<string>, options: { spoken?: boolean } = {}): Value<Secret> {
  if (inner?.kind !== "digits") throw new FlowError("secret() takes digits, such as secret(digits(4)).");
  return {
    ...inner,
    readBack: undefined,
    spell: undefined,
    secret: { spoken: options.spoken ?? false, inner },
    parse(raw) {
      if (isRecord(raw) && typeof raw.secret === "string") return { ok: true, value: { secret: raw.secret } };
      const refusal = inner.parse(null);
      return { ok: false, hint: refusal.ok ? "is not valid." : refusal.hint };
    },
  };
}
