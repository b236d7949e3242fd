/** This process cannot step the run, and trying again will not help. */
export class RunGoneError extends Error {
  override name = "RunGoneError";
}

/** The run belongs to a flow, or a version of one, that is not served here. It has been left as it was. */
export class VersionError extends RunGoneError {
  override name = "VersionError";
}
