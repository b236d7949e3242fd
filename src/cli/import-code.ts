import { registerHooks } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FlowError, messageOf } from "../core/errors.ts";
import { CODE_ROOT, MODULE_EXTENSION } from "../host/package-files.ts";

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

/** Where in the user's code an error arose. A syntax error gives the place on its first lines. */
function placeOf(error: unknown): string {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const ours = pathToFileURL(join(CODE_ROOT, "src")).href;
  const places = stack.match(/(?:file:\/\/)?\/[^\s()]+\.m?[jt]s:\d+(?::\d+)?/g) ?? [];
  const place = places.find((it) => !it.startsWith(ours) && !/node_modules|^\/modules\//.test(it));
  return place ? `\n  at ${decodeURI(place.replace("file://", ""))}` : "";
}

/** The default export of a user's module, which errors call `shownAs`. */
export async function importCode(file: string, shownAs: string): Promise<unknown> {
  hookImports();
  try {
    return (await import(pathToFileURL(file).href)).default;
  } catch (error) {
    const mend =
      Object(error).code === "ERR_MODULE_NOT_FOUND"
        ? "\n  Install the package, or name the file with its extension."
        : "";
    throw new FlowError(`${shownAs} does not load. ${messageOf(error)}${placeOf(error)}${mend}`, {
      cause: error,
    });
  }
}
