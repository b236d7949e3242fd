/** A fault in a flow's definition or code, which only its author can mend. */
export class FlowError extends Error {
  override name = "FlowError";
}

/** The definition has the right shape, but its parts do not fit together, as when a state names an unknown tool. */
export class MachineError extends FlowError {
  readonly problems: readonly string[];

  constructor(message: string, problems: readonly string[], options?: ErrorOptions) {
    super(message, options);
    this.problems = problems;
  }
}

export function messageOf(error: unknown): string {
  // A refused connection to a host with two addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
