import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { flowOf, type Registry, readDefinition } from "../data/index.ts";

function bytesOf(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new FlowError(`${file} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/**
 * The flow or survey in a YAML or JSON file. A registry beside the file is not loaded: import it and pass it.
 *
 * @example const flow = readFlow(new URL("./flow.yaml", import.meta.url), registry);
 */
export function readFlow(path: string | URL, registry: Registry = {}): Flow {
  const file = typeof path === "string" ? path : fileURLToPath(path);
  return flowOf(readDefinition(bytesOf(file), file), registry);
}
