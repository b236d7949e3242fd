import { dirname, relative, resolve, sep } from "node:path";
import type { Report } from "../check/check.ts";
import { testFile } from "../check/test-source.ts";
import { locate } from "./load-flow.ts";
import { saveFile } from "./save-file.ts";

/** Saves the calls that fail as a vitest file, and says on stderr what it did. */
export async function saveTests({ findings }: Report, nameOrPath: string, file: string): Promise<void> {
  const tests = findings.flatMap(({ test }) => test ?? []);
  if (tests.length === 0) {
    process.stderr.write(`No call fails, so ${file} was not written.\n`);
    return;
  }
  const path = relative(dirname(resolve(file)), locate(nameOrPath)).replaceAll(sep, "/");
  await saveFile([testFile(path.startsWith("../") ? path : `./${path}`, tests)], file);
  process.stderr.write(`Saved ${tests.length === 1 ? "1 test" : `${tests.length} tests`} in ${file}.\n`);
}
