import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Started } from "./assemble.ts";
import type { Settings } from "./settings.ts";

/** As a fallback only its voice is loaded now, which is what must be ready within seconds of a failure. */
export async function warmLocalEngine({ speech }: Started, { voiceModel }: Settings): Promise<void> {
  await (voiceModel === "local" ? speech.warm() : speech.synthesise("")).catch((error: unknown) => {
    throw new ConfigError(`The local engine does not load. ${messageOf(error)}`);
  });
}
