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

/** The shipped flows in TypeScript whose names no user's flow can have. It never grows, as users may have any other name. */
const RESERVED = ["bank", "clinic", "refund", "reminder", "verify"];

export function isReserved(name: string): boolean {
  return RESERVED.includes(name);
}

/** Whether a shipped flow in TypeScript has this name, and leaves it to a user's own folder or published flow. */
export function givesWay(name: string): boolean {
  const file = join(CODE_ROOT, "machines", name, `flow${MODULE_EXTENSION}`);
  return /^[\w-]+$/.test(name) && !isReserved(name) && existsSync(file);
}
