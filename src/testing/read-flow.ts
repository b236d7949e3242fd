import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { JsonObject } from "../core/json.ts";
import { flowOf, type Registry, readDefinition } from "../data/index.ts";

function bytesOf(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new FlowError(`${file} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/**
 * The flow or survey in a YAML or JSON file, or in a document that is given whole. A registry beside the
 * file is not loaded: import it and pass it.
 *
 * @example const flow = readFlow(new URL("./flow.yaml", import.meta.url), registry);
 */
export function readFlow(source: string | URL | JsonObject, registry: Registry = {}): Flow {
  if (typeof source !== "string" && !(source instanceof URL))
    return flowOf(readDefinition(JSON.stringify(source) ?? "null", "document.json"), registry);
  const file = typeof source === "string" ? source : fileURLToPath(source);
  return flowOf(readDefinition(bytesOf(file), file), registry);
}
