import { pino } from "pino";
import { amended, type Log } from "../../host/log.ts";
import { whereThrown } from "../../host/where-thrown.ts";

/** How Postgres and `JSON.parse` quote a value, and what may be a phone, card or account number. */
const VALUES = [
  /(?<=(?:invalid input \w+ for|out of range)[^:"]{0,80}: )".*"/gs,
  /(?<=\bvalue )"[^"]*"(?= is out of range)/g,
  /(?<=Unexpected token ).*(?= is not valid JSON)|"[^"]*"(?= is not valid JSON)/gs,
  /\+\d{7,}|(?<![\w-])\d{7,}(?![\w-]| ms)/g,
];

function withoutQuotedValues(text: string): string {
  return VALUES.reduce((rest, pattern) => rest.replace(pattern, "[value]"), text);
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

/** A line about a call that belongs to no turn, such as a sweep's or a refusal's, goes by the nearest id. */
function correlated(fields: { correlationId?: unknown; runId?: unknown; callId?: unknown }): object {
  return { ...fields, correlationId: fields.correlationId || fields.runId || fields.callId };
}

/** JSON on standard error, unless a log is given. Either way, errors lose the values that they quote. */
export function serverLog(level: string, given?: Log): Log {
  return amended(given ?? pino({ level, base: null }, process.stderr), (it) => screened(correlated(it)));
}
