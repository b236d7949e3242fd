import { FlowError, MachineError } from "../core/errors.ts";

export type Path = readonly (string | number)[];

export interface Fault {
  path: Path;
  cause: string;
}

/** Gives `file:line:column` for a path in a document, or for as much of the path as is there. */
export type Locate = (path: Path) => string;

const MOST_SHOWN = 20;
const FAULTS = new WeakMap<FlowError, readonly Fault[]>();

export function faultLine(place: string, { path, cause }: Fault): string {
  return [place, path.join("."), cause].filter(Boolean).join(": ");
}

/** `wellFormed`: the document has the right shape, but its parts do not fit together. */
export function refusal(
  locate: Locate,
  faults: readonly Fault[],
  { wellFormed, ...options }: ErrorOptions & { wellFormed?: boolean } = {},
): FlowError {
  const lines = [...new Set(faults.map((fault) => faultLine(locate(fault.path), fault)))];
  const more = lines.length > MOST_SHOWN ? [`and ${lines.length - MOST_SHOWN} more.`] : [];
  const message = ["The flow cannot be used:", ...lines.slice(0, MOST_SHOWN), ...more].join("\n  - ");
  const error = wellFormed ? new MachineError(message, lines, options) : new FlowError(message, options);
  FAULTS.set(error, faults);
  return error;
}

/** For a fault after which nothing more can be read. */
export function refusalAt(place: string, fault: Fault): FlowError {
  const error = new FlowError(faultLine(place, fault));
  FAULTS.set(error, [fault]);
  return error;
}

/** What a refusal's message lists, for a reader who has no file to look in. */
export function faultsIn(error: FlowError): readonly Fault[] {
  return FAULTS.get(error) ?? [{ path: [], cause: error.message }];
}
