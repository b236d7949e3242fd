/** A fault in the settings or on the machine. Its message names the cause and the mend. */
export class ConfigError extends Error {
  override name = "ConfigError";
}
