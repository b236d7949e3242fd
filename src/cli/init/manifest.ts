import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { PACKAGE_ROOT } from "../../host/package-files.ts";
import { UsageError } from "../usage-error.ts";

const entries = z.record(z.string(), z.string("must be text"), "must be an object").optional();
const shape = z.looseObject(
  { scripts: entries, dependencies: entries, devDependencies: entries },
  "must be an object",
);

export type Manifest = z.infer<typeof shape>;

export const SCRIPTS = {
  start: "ringfence serve ./flow.ts",
  call: "ringfence call ./flow.ts",
  check: "ringfence check ./flow.ts",
  test: "vitest run",
  typecheck: "tsc",
};
const NPM_PLACEHOLDER = /^echo "Error: no test specified" && exit 1$/;

/** A package.json, and how to write it back in the layout that it has. Nothing if the folder has none. */
export function readManifest(
  folder: string,
): { manifest: Manifest; print(it: Manifest): string } | undefined {
  const path = join(folder, "package.json");
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    // Parsed apart from the check, which would put the fields in another order.
    const manifest = JSON.parse(text) as Manifest;
    const [issue] = shape.safeParse(manifest).error?.issues ?? [];
    if (issue) throw new Error(`${issue.path.join(".") || "It"} ${issue.message}`);
    const indent = /\n([ \t]+)"/.exec(text)?.[1];
    return { manifest, print: (it) => printed(it, indent, text.includes("\r\n") ? "\r\n" : "\n") };
  } catch (error) {
    if (Object(error).code === "ENOENT") return undefined;
    throw new UsageError(`${path} cannot be used: ${messageOf(error)}. Mend it, as JSON in UTF-8.`);
  }
}

export function printed(manifest: Manifest, indent = "  ", lineEnd = "\n"): string {
  return `${JSON.stringify(manifest, null, indent)}\n`.replaceAll("\n", lineEnd);
}

export function dependencyIn(manifest: Manifest | undefined, name: string): string | undefined {
  return manifest?.dependencies?.[name] ?? manifest?.devDependencies?.[name];
}

/** Adds what the project lacks. The libraries get the versions that Ringfence itself is tested with. */
export function completed(given: Manifest, folder: string, ringfence: string): Manifest {
  const own = readManifest(PACKAGE_ROOT)?.manifest;
  const missing = (...names: string[]): Record<string, string> =>
    Object.fromEntries(
      names
        .filter((name) => dependencyIn(given, name) === undefined)
        .map((name) => [name, dependencyIn(own, name) ?? ringfence]),
    );
  const scripts = Object.entries(given.scripts ?? {}).filter(([, it]) => !NPM_PLACEHOLDER.test(it));
  const name =
    basename(folder)
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "voice-agent";
  // `npm install` in an empty folder writes no more than this. Any other file's code may count on its "type".
  const isNew = Object.keys(given).every((key) => /^(dependencies|devDependencies)$/.test(key));
  return {
    ...(isNew && { name: name === "ringfence" ? "voice-agent" : name, private: true, type: "module" }),
    ...given,
    scripts: { ...Object.fromEntries(scripts), ...SCRIPTS, ...Object.fromEntries(scripts) },
    dependencies: { ...given.dependencies, ...missing("ringfence", "xstate") },
    devDependencies: { ...given.devDependencies, ...missing("@types/node", "typescript", "vitest") },
  };
}
