import { dirname, resolve } from "node:path";
import type { Report } from "../check/check.ts";
import { specifierOf, testFile } from "../check/test-source.ts";
import { locate, registryBeside } from "./load-flow.ts";
import { saveFile } from "./save-file.ts";

/** Saves the calls that fail as a vitest file, and says on stderr what it did. */
export async function saveTests(
  { findings }: Report,
  paths: { flow: string; registry: string | undefined },
  file: string,
): Promise<void> {
  const tests = findings.flatMap(({ test }) => test ?? []);
  if (tests.length === 0) {
    process.stderr.write(`No call fails, so ${file} was not written.\n`);
    return;
  }
  const specifier = (path: string): string => specifierOf(path, dirname(resolve(file)));
  const entry = locate(paths.flow);
  const registry = paths.registry ?? registryBeside(entry);
  const from = /\.m?[jt]s$/.test(entry)
    ? { module: specifier(entry) }
    : { file: specifier(entry), registry: registry && specifier(registry) };
  await saveFile([testFile(from, tests)], file);
  process.stderr.write(`Saved ${tests.length === 1 ? "1 test" : `${tests.length} tests`} in ${file}.\n`);
}
