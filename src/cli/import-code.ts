import { existsSync, realpathSync } from "node:fs";
import { createRequire, type ResolveFnOutput, type ResolveHookContext, registerHooks } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FlowError, messageOf } from "../core/errors.ts";
import { CODE_ROOT, MODULE_EXTENSION } from "../host/package-files.ts";
import { ImportGraph } from "./import-graph.ts";

const OWN_ENTRIES = new Map([
  ["ringfence", "src/index"],
  ["ringfence/agents", "src/agents/index"],
  ["ringfence/server", "src/server/index"],
  ["ringfence/testing", "src/testing/index"],
]);
/** So that a lone flow file works with nothing installed beside it. */
const LENT_PACKAGES = /^(xstate|zod|@mastra\/core)(\/|$)/;

const OUR_CODE = pathToFileURL(join(CODE_ROOT, "src/")).href;
const NOT_A_PACKAGE = /^(\.\.?\/|\/|file:|#)/;
/** Node keeps a module for good by its address, so each reload has addresses of its own. */
const RELOAD = "ringfence-reload";

export const imports: ImportGraph = new ImportGraph();

let hooked = false;
let reloads = 0;

export function isPackaged(pathOrUrl: string): boolean {
  return /[\\/]node_modules[\\/]/.test(pathOrUrl);
}

function isLocal(specifier: string, url: string): boolean {
  return (
    NOT_A_PACKAGE.test(specifier) && url.startsWith("file:") && !url.startsWith(OUR_CODE) && !isPackaged(url)
  );
}

/** Notes a user's own file, and gives it the reload that its importer belongs to. */
function tracked(specifier: string, url: string, { parentURL, conditions }: ResolveHookContext): string {
  if (!isLocal(specifier, url)) return url;
  const address = new URL(url);
  const reload = URL.parse(parentURL ?? "")?.searchParams.get(RELOAD);
  if (reload && !new Set(conditions).has("require")) address.searchParams.set(RELOAD, reload);
  imports.add(address.href, parentURL);
  return address.href;
}

function withFormat(found: ResolveFnOutput): ResolveFnOutput {
  // Node would take a .ts file as CommonJS in a project whose package.json says so.
  return /^[^?]*\.ts(\?|$)/.test(found.url) ? { ...found, format: "module-typescript" } : found;
}

function hookImports(): void {
  if (hooked) return;
  hooked = true;
  registerHooks({
    resolve(specifier, context, next) {
      const own = OWN_ENTRIES.get(specifier);
      if (own) return next(pathToFileURL(join(CODE_ROOT, own + MODULE_EXTENSION)).href, context);
      try {
        const found = next(specifier, context);
        return withFormat({ ...found, url: tracked(specifier, found.url, context) });
      } catch (error) {
        // The file may be about to be made.
        const missing =
          Object(error).code === "ERR_MODULE_NOT_FOUND" && URL.parse(specifier, context.parentURL);
        if (missing) tracked(specifier, missing.href, context);
        if (!LENT_PACKAGES.test(specifier)) throw error;
        return next(specifier, { ...context, parentURL: import.meta.url });
      }
    },
  });
}

function plain(text: string): string {
  return text.replace(new RegExp(`[?&]${RELOAD}=\\d+`, "g"), "");
}

/** Where in the user's code an error arose. A syntax error gives the place on its first lines. */
function placeOf(error: unknown): string {
  const stack = plain(error instanceof Error ? (error.stack ?? "") : "");
  const places = stack.match(/(?:file:\/\/)?\/[^\s()]+\.m?[jt]s:\d+(?::\d+)?/g) ?? [];
  const place = places.find((it) => !it.startsWith(OUR_CODE) && !/node_modules|^\/modules\//.test(it));
  return place ? `\n  at ${decodeURI(place.replace("file://", ""))}` : "";
}

/** That of the module which `importCode` makes of the file, unless it is given another. */
export function addressOf(file: string): string {
  return pathToFileURL(realpathSync(file)).href;
}

/** An address at which the file, and the local files that it imports, are read anew. */
export function freshAddressOf(file: string, localFiles: readonly string[]): string {
  // A CommonJS module is kept by its path.
  for (const path of localFiles) delete createRequire(import.meta.url).cache[path];
  return `${existsSync(file) ? addressOf(file) : pathToFileURL(file).href}?${RELOAD}=${++reloads}`;
}

/** The default export of a user's module, which errors call `shownAs`. */
export async function importCode(
  file: string,
  shownAs: string,
  address: string = pathToFileURL(file).href,
): Promise<unknown> {
  hookImports();
  try {
    return (await import(address)).default;
  } catch (error) {
    const mend =
      Object(error).code === "ERR_MODULE_NOT_FOUND"
        ? "\n  Install the package, or name the file with its extension."
        : "";
    throw new FlowError(`${shownAs} does not load. ${plain(messageOf(error))}${placeOf(error)}${mend}`, {
      cause: error,
    });
  }
}
