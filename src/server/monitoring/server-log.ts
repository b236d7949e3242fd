import { pino } from "pino";
import { amended, type Log } from "../../host/log.ts";

const MAX_FRAMES = 8;

/** How Postgres and `JSON.parse` quote a value, and what may be a phone, card or account number. */
const VALUES = [
  /(?<=(?:invalid input \w+ for|out of range)[^:"]{0,80}: )".*"/gs,
  /(?<=\bvalue )"[^"]*"(?= is out of range)/g,
  /(?<=Unexpected token ).*(?= is not valid JSON)|"[^"]*"(?= is not valid JSON)/gs,
  /\+\d{7,}|(?<![\w-])\d{7,}(?![\w-]| ms)/g,
];

export function withoutQuotedValues(text: string): string {
  return VALUES.reduce((rest, pattern) => rest.replace(pattern, "[value]"), text);
}

/** For an error that nothing expected, whose message and fields may hold anything: its kind and its place. */
export function whereThrown(error: unknown): { error: string; code?: string; stack?: string[] } {
  if (!(error instanceof Error)) return { error: `A thrown ${typeof error}` };
  const { stack = "", message } = error;
  const { code } = Object(error);
  const frames = stack
    .replace(message, "")
    .split("\n")
    .filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line));
  return {
    error: error.constructor.name,
    ...(typeof code === "string" && /^([A-Z_]+|[0-9A-Z]{5})$/.test(code) && { code }),
    stack: frames.slice(0, MAX_FRAMES).map((line) => line.trim()),
  };
}

function screened(fields: object): object {
  if ("err" in fields) {
    const { err, ...rest } = fields;
    return { ...rest, ...whereThrown(err) };
  }
  return "error" in fields && typeof fields.error === "string"
    ? { ...fields, error: withoutQuotedValues(fields.error) }
    : fields;
}

/** JSON on standard error, unless a log is given. Either way, errors lose the values that they quote. */
export function serverLog(level: string, given?: Log): Log {
  return amended(given ?? pino({ level, base: null }, process.stderr), screened);
}
