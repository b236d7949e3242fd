import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { CODE_ROOT, givesWay, isReserved, PACKAGE_ROOT } from "../host/package-files.ts";
import { someText } from "./run-arguments.ts";
import { UsageError } from "./usage-error.ts";

export function isShipped(name: string): boolean {
  return /^[\w-]+$/.test(name) && existsSync(join(CODE_ROOT, "machines", name));
}

/** A flow in the working folder that has a shipped one's name, as a copy of it would. */
function namesake(name: string): string | undefined {
  const ours = [CODE_ROOT, PACKAGE_ROOT].map((root) => join(root, "machines", name));
  const endings = isReserved(name) ? [] : [".yaml", ".yml", ".json"];
  return [...["", ".ts", ...endings].map((it) => `./${name}${it}`), `./machines/${name}`].find(
    (path) => existsSync(path) && !ours.includes(realpathSync(path)),
  );
}

/** The flow to assume for a stored run. Its name is never taken as a path, so an export cannot choose what code is run. */
export function shippedFlow(name: string): string | undefined {
  return isShipped(name) && !namesake(name) ? name : undefined;
}

/** A bare name means the shipped flow, which would pass a gate, or pay out, in place of the user's copy. */
export function flowPath(text: string): string {
  if (givesWay(someText(text)) && existsSync(text)) return `./${text}`;
  const own = isShipped(text) && namesake(text);
  if (!own) return text;
  throw new UsageError(
    `"${text}" could be two flows. Write ${own} for yours, or ${join(CODE_ROOT, "machines", text)} for the shipped one.`,
  );
}
