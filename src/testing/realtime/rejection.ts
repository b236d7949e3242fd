import { fromBase64 } from "../strict/encoding.ts";

/** Something that the real service answers with an error. */
export class Rejection extends Error {
  readonly code: string;
  readonly param: string | null;

  constructor(code: string, message: string, param: string | null = null) {
    super(message);
    this.code = code;
    this.param = param;
  }

  toJSON(): object {
    return { type: "invalid_request_error", code: this.code, message: this.message, param: this.param };
  }
}

export function invalid(param: string, detail: string): never {
  throw new Rejection("invalid_value", `Invalid '${param}': ${detail}.`, param);
}

export function checkRange(param: string, value: unknown, least: number, most: number): void {
  if (typeof value === "number" && (value < least || value > most)) {
    invalid(param, `expected ${least} to ${most}, but got ${value}`);
  }
}

/** TypeScript has one number type, so the generated schemas let fractions through. */
export function checkCount(
  param: string,
  value: unknown,
  least = 0,
  most: number = Number.MAX_SAFE_INTEGER,
): void {
  if (typeof value === "number" && !Number.isInteger(value)) {
    throw new Rejection(
      "invalid_type",
      `Invalid type for '${param}': expected an integer, but got ${value}.`,
      param,
    );
  }
  checkRange(param, value, least, most);
}

export function decodeAudio(param: string, text: string): Uint8Array {
  return fromBase64(text) ?? invalid(param, "expected base64 audio");
}
