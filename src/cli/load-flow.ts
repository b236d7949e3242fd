import { existsSync, readdirSync, statSync } from "node:fs";
import { registerHooks } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { CODE_ROOT, MODULE_EXTENSION } from "../host/package-files.ts";

const MACHINES = join(CODE_ROOT, "machines");
const ENTRY_FILES = ["flow.ts", "flow.js", "index.ts", "index.js"];
const OWN_ENTRIES = new Map([
  ["ringfence", "src/index"],
  ["ringfence/testing", "src/testing/index"],
]);
/** So that a lone flow file works with nothing installed beside it. */
const LENT_PACKAGES = /^(xstate|zod|@mastra\/core)(\/|$)/;

let hooked = false;

function hookImports(): void {
  if (hooked) return;
  hooked = true;
  registerHooks({
    resolve(specifier, context, next) {
      const own = OWN_ENTRIES.get(specifier);
      if (own) return next(pathToFileURL(join(CODE_ROOT, own + MODULE_EXTENSION)).href, context);
      try {
        const found = next(specifier, context);
        // Node would take a .ts file as CommonJS in a project whose package.json says so.
        return found.url.endsWith(".ts") ? { ...found, format: "module-typescript" } : found;
      } catch (error) {
        if (!LENT_PACKAGES.test(specifier)) throw error;
        return next(specifier, { ...context, parentURL: import.meta.url });
      }
    },
  });
}

function locate(nameOrPath: string): string {
  const shipped = readdirSync(MACHINES);
  const path = shipped.includes(nameOrPath) ? join(MACHINES, nameOrPath) : resolve(nameOrPath);
  if (!existsSync(path)) {
    throw new FlowError(
      `There is no flow "${nameOrPath}". Give a path, or a shipped flow: ${shipped.join(", ")}.`,
    );
  }
  if (!statSync(path).isDirectory()) {
    if (/\.m?[jt]s$/.test(path)) return path;
    throw new FlowError(
      `${nameOrPath} is not a flow. A flow is a .ts or .js file, or a folder with flow.ts in it.`,
    );
  }
  const entry = ENTRY_FILES.map((file) => join(path, file)).find((file) => existsSync(file));
  if (!entry)
    throw new FlowError(`The folder ${nameOrPath} has no flow.ts. Add one, or give the flow's file.`);
  return entry;
}

/** An older version's source, if the flow's folder keeps it as `earlier/VERSION.ts`. */
export function earlierVersion(nameOrPath: string, version: number): string | undefined {
  const entry = locate(nameOrPath);
  if (!ENTRY_FILES.includes(basename(entry))) return undefined;
  return [".ts", ".js"]
    .map((ending) => join(dirname(entry), "earlier", version + ending))
    .find((it) => existsSync(it));
}

/** Where in the user's code an error arose. A syntax error gives the place on its first lines. */
function placeOf(error: unknown): string {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const ours = pathToFileURL(join(CODE_ROOT, "src")).href;
  const places = stack.match(/(?:file:\/\/)?\/[^\s()]+\.m?[jt]s:\d+(?::\d+)?/g) ?? [];
  const place = places.find((it) => !it.startsWith(ours) && !/node_modules|^\/modules\//.test(it));
  return place ? `\n  at ${decodeURI(place.replace("file://", ""))}` : "";
}

export async function loadFlow(nameOrPath: string): Promise<Flow> {
  const file = locate(nameOrPath);
  hookImports();
  let loaded: { default?: Partial<Flow> };
  try {
    loaded = await import(pathToFileURL(file).href);
  } catch (error) {
    const mend =
      Object(error).code === "ERR_MODULE_NOT_FOUND"
        ? "\n  Install the package, or name the file with its extension."
        : "";
    throw new FlowError(`${nameOrPath} does not load. ${messageOf(error)}${placeOf(error)}${mend}`);
  }
  if (loaded.default?.kind !== "ringfence.flow") {
    throw new FlowError(`${nameOrPath} exports no flow. Write: export default defineFlow({ ... })`);
  }
  return loaded.default as Flow;
}
