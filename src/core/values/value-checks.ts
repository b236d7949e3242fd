import { FlowError } from "../errors.ts";
import { isRecord } from "../json.ts";
import type { Value } from "./value.ts";

/** Refuses options that are not `label`, `examples` or one of `others`. */
export function checkOptions(maker: string, options: unknown, others: readonly string[] = []): void {
  if (!isRecord(options))
    throw new FlowError(`${maker}(): the options must be an object, such as { label: "..." }.`);
  const known = ["label", "examples", ...others];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw new FlowError(`${maker}() has no option "${unknown}". It takes ${known.join(", ")}.`);
  if (options.label !== undefined && (typeof options.label !== "string" || !options.label.trim())) {
    throw new FlowError(`${maker}(): the label must be some words.`);
  }
  if (options.examples !== undefined && !Array.isArray(options.examples))
    throw new FlowError(`${maker}(): the examples must be a list.`);
}

/** Refuses what cannot be held inside another value. */
export function checkInner(place: string, inner: Value): void {
  if (typeof inner?.parse !== "function" || typeof inner.fromWords !== "function") {
    throw new FlowError(`${place} must be a value type, such as digits(5) or text().`);
  }
  if (inner.secret)
    throw new FlowError(`${place} cannot be a secret. Make the secret a parameter of its own.`);
}
