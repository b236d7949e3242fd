import { isRecord } from "../core/json.ts";

const LINE_WIDTH = 100;

/**
 * What JSON leaves as it is, and a reader or a tool would not take for text: characters that are unseen or
 * end a comment, and the marks that vitest and Vite look for anywhere in a file, even within a string.
 */
const NOT_PLAIN =
  /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|@(?=vitest|jest|module-tag)|(?<=import)\.(?=meta)|(?<=sourceMappingURL)=/gu;

/** Source that stands in a value as it is. */
export class Verbatim {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

function escaped(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function keyCode(key: string): string {
  // Written plainly, it would set the object's prototype.
  if (key === "__proto__") return `[${code(key)}]`;
  return /^[a-z]\w*$/i.test(key) ? key : code(key);
}

function partsOf(value: unknown[] | Record<string, unknown>): [label: string, part: unknown][] {
  if (Array.isArray(value)) return value.map((it) => ["", it]);
  return Object.entries(value)
    .filter(([, it]) => it !== undefined)
    .map(([key, it]) => [`${keyCode(key)}: `, it]);
}

/**
 * JSON as someone would type it in a test. A function stands for one that returns the same. With `indent`,
 * that of the line which it starts on, what does not fit after `column` is broken into lines.
 */
export function code(value: unknown, indent?: string, column = 0): string {
  if (value instanceof Verbatim) return value.source;
  if (typeof value === "function") {
    const result: unknown = value();
    const text = code(result, indent, column + "() => ()".length);
    return isRecord(result) ? `() => (${text})` : `() => ${text}`;
  }
  if (!Array.isArray(value) && !isRecord(value))
    return JSON.stringify(value)?.replace(NOT_PLAIN, escaped) ?? "undefined";

  const parts = partsOf(value);
  const [open, close, gap] = Array.isArray(value) ? ["[", "]", ""] : ["{", "}", " "];
  if (parts.length === 0) return open + close;
  const line = `${open}${gap}${parts.map(([label, it]) => label + code(it)).join(", ")}${gap}${close}`;
  if (indent === undefined || column + line.length <= LINE_WIDTH) return line;
  const inner = `${indent}  `;
  const lines = parts.map(([label, it]) => `${inner}${label}${code(it, inner, (inner + label).length)},\n`);
  return `${open}\n${lines.join("")}${indent}${close}`;
}

/** A call's arguments, without those at the end that say nothing. */
export function argumentsCode(args: readonly unknown[], indent?: string, column = 0): string {
  return args
    .slice(0, args.findLastIndex((it) => it !== undefined && code(it) !== "{}") + 1)
    .reduce<string>((text, it, at) => {
      const before = at > 0 ? `${text}, ` : "";
      return before + code(it, indent, column + (before.split("\n").at(-1)?.length ?? 0));
    }, "");
}
