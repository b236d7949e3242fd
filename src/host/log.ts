type LogLine = (fields: object, message: string) => void;

/** The part of pino that Ringfence uses. Nothing that a caller says or keys belongs in a log. */
export interface Log {
  debug: LogLine;
  info: LogLine;
  warn: LogLine;
  error: LogLine;
  child(fields: object): Log;
}
