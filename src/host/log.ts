type LogLine = (fields: object, message: string) => void;

/** The part of pino that Ringfence uses. Nothing that a caller says or keys belongs in a log. */
export interface Log {
  debug: LogLine;
  info: LogLine;
  warn: LogLine;
  error: LogLine;
  child(fields: object): Log;
}

/** Passes each line's fields through `change` as it is written. Unlike a child's, they may differ each time. */
export function amended(log: Log, change: (fields: object) => object): Log {
  return {
    debug: (fields, message) => log.debug(change(fields), message),
    info: (fields, message) => log.info(change(fields), message),
    warn: (fields, message) => log.warn(change(fields), message),
    error: (fields, message) => log.error(change(fields), message),
    child: (fields) => amended(log, (line) => change({ ...fields, ...line })),
  };
}
