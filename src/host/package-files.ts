import { existsSync } from "node:fs";
import { join } from "node:path";

/** ".ts" in a clone, which Node runs from source, and ".js" in the compiled package. */
export const MODULE_EXTENSION: string = import.meta.url.endsWith(".ts") ? ".ts" : ".js";

/** The folder that holds `src/` and `machines/`. */
export const CODE_ROOT: string = join(import.meta.dirname, "..", "..");

export const PACKAGE_ROOT: string = MODULE_EXTENSION === ".ts" ? CODE_ROOT : join(CODE_ROOT, "..");

/** A file made by `scripts/build`: speech weights, the page, the Realtime schemas. */
export function assetPath(...parts: string[]): string {
  return join(PACKAGE_ROOT, "assets", ...parts);
}

/** Whether a shipped flow has this name, and is code rather than data. */
export function isShippedCode(name: string): boolean {
  return existsSync(join(CODE_ROOT, "machines", name, `flow${MODULE_EXTENSION}`));
}
