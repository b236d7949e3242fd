const MAX_FRAMES = 8;

/** For an error whose message and fields may hold anything: its kind and its place. */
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
