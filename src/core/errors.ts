/** A fault in a flow's definition or code, which only its author can mend. */
export class FlowError extends Error {
  override name = "FlowError";
}

export function messageOf(error: unknown): string {
  // A refused connection to a host with two addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
