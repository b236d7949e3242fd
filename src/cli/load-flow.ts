import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { DataDefinition } from "../data/index.ts";
import { MAX_DEFINITION_BYTES } from "../data/limits.ts";
import { CODE_ROOT, givesWay } from "../host/package-files.ts";
import type { LoadedRegistry } from "../server/definitions/built-versions.ts";
import { importCode } from "./import-code.ts";
import { registryAt } from "./load-registry.ts";

const MACHINES = join(CODE_ROOT, "machines");
const ENTRY_FILES = ["flow.ts", "flow.js", "index.ts", "index.js", "flow.yaml", "flow.yml", "flow.json"];
const CODE = /\.m?[jt]s$/;
const DATA = /\.(json|ya?ml)$/i;

// Its parsers take a while to load, and a TypeScript flow has no use for them.
const dataFormat = () => import("../data/index.ts");

export function locate(nameOrPath: string): string {
  const shipped = readdirSync(MACHINES);
  const own = givesWay(nameOrPath) && existsSync(nameOrPath);
  const path = shipped.includes(nameOrPath) && !own ? join(MACHINES, nameOrPath) : resolve(nameOrPath);
  if (!existsSync(path)) {
    throw new FlowError(
      `There is no flow "${nameOrPath}". Give a path, or a shipped flow: ${shipped.join(", ")}.`,
    );
  }
  if (!statSync(path).isDirectory()) {
    if (CODE.test(path) || DATA.test(path)) return path;
    throw new FlowError(
      `${nameOrPath} is not a flow. A flow is a .ts, .js, .yaml or .json file, or a folder with flow.ts or flow.yaml in it.`,
    );
  }
  const entry = firstIn(path, ENTRY_FILES);
  if (!entry)
    throw new FlowError(
      `The folder ${nameOrPath} has no flow.ts or flow.yaml. Add one, or give the flow's file.`,
    );
  return entry;
}

function firstIn(folder: string, files: string[]): string | undefined {
  return files.map((file) => join(folder, file)).find((file) => existsSync(file));
}

/** An older version's source, if the flow's folder keeps it as `earlier/VERSION.ts`. */
export function earlierVersion(nameOrPath: string, version: number): string | undefined {
  const entry = locate(nameOrPath);
  if (!ENTRY_FILES.includes(basename(entry))) return undefined;
  return firstIn(join(dirname(entry), "earlier"), [`${version}.ts`, `${version}.js`]);
}

export function registryBeside(file: string): string | undefined {
  return firstIn(dirname(file), ["registry.ts", "registry.js"]);
}

export function shownPath(file: string): string {
  return relative(".", file).startsWith("..") ? file : relative(".", file);
}

/** Undefined for a flow that is code. `registry` is used in place of the one beside the file. */
export async function loadDefinition(
  nameOrPath: string,
  registry?: LoadedRegistry,
): Promise<{ definition: DataDefinition; registry: LoadedRegistry } | undefined> {
  const file = locate(nameOrPath);
  if (!DATA.test(file)) return undefined;
  const shownAs = shownPath(file);
  // One byte past the limit shows that a file is too large, however large it is.
  const bytes = await buffer(createReadStream(file, { end: MAX_DEFINITION_BYTES })).catch((error) => {
    throw new FlowError(`${shownAs} cannot be read: ${messageOf(error)}`, { cause: error });
  });
  const definition = (await dataFormat()).readDefinition(bytes, shownAs);
  return { definition, registry: registry ?? (await registryAt(registryBeside(file))) ?? {} };
}

export async function loadFlow(nameOrPath: string, registry?: LoadedRegistry): Promise<Flow> {
  const data = await loadDefinition(nameOrPath, registry);
  if (data) return (await dataFormat()).flowOf(data.definition, data.registry);
  return flowIn(await importCode(locate(nameOrPath), nameOrPath), nameOrPath);
}

/** `loaded` is a module's default export. */
export function flowIn(loaded: unknown, shownAs: string): Flow {
  if (Object(loaded).kind !== "ringfence.flow") {
    throw new FlowError(`${shownAs} exports no flow. Write: export default defineFlow({ ... })`);
  }
  return loaded as Flow;
}
