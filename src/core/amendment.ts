type Onto = (held: unknown, given: object) => unknown;

/** An assigner that adds to what its field holds. */
export interface Amendment {
  (given: object): unknown;
  onto: Onto;
}

const made = new WeakSet<object>();

/**
 * `held` must never make `onto` fail. The checker then need not tell runs apart by a field that only gathers,
 * such as a survey's answers.
 */
export function amendment(field: string, onto: Onto): Amendment {
  const assigner = Object.assign((given: object) => onto(Object(given).context[field], given), { onto });
  made.add(assigner);
  return assigner;
}

export function isAmendment(value: unknown): value is Amendment {
  return typeof value === "function" && made.has(value);
}
