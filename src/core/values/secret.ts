import { FlowError } from "../errors.ts";
import { isRecord, type Json } from "../json.ts";
import type { Locale } from "../language.ts";
import { NO_SETTING, type Value } from "./value.ts";

const INVALID: Record<Locale, string> = { en: "is not valid.", es: "no es válido." };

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
    // A part of a secret would have to be kept in the journal, so it comes whole.
    schema: {
      type: "string",
      pattern: `^[0-9]{${inner.length}}$`,
      description: `Exactly ${inner.length} digits, as the caller gave them.`,
    },
    readBack: undefined,
    spell: undefined,
    secret: { spoken: options.spoken ?? false, inner },
    parse(raw, { language, now } = NO_SETTING) {
      if (isRecord(raw) && typeof raw.secret === "string") return { ok: true, value: { secret: raw.secret } };
      const refusal = inner.parse(null, { language, now });
      return { ok: false, hint: refusal.ok ? INVALID[language.locale] : refusal.hint };
    },
  };
}

export function holdsSecret(value: Json): boolean {
  if (Array.isArray(value)) return value.some(holdsSecret);
  return isRecord(value) && (typeof value.secret === "string" || Object.values(value).some(holdsSecret));
}
