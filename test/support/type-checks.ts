import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

/** The `sound` source must compile, and must not once any one of the `[right, wrong]` swaps is made in it. */
export function expectTypeErrors(sound, mistakes) {
  const folder = mkdtempSync(join(PACKAGE_ROOT, "test", ".types-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, [right, wrong]] of Object.entries({ sound: ["", ""], ...mistakes }))
    writeFileSync(join(folder, `${name}.ts`), sound.replace(right, wrong));
  const files = Object.keys(mistakes).map((name) => `${name}.ts`);
  const config = { extends: "../../tsconfig.json", include: [], files: [...files, "sound.ts"] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));

  const tsc = join(PACKAGE_ROOT, "node_modules/.bin/tsc");
  const { stdout } = spawnSync(tsc, ["-p", "."], { cwd: folder, encoding: "utf8" });
  expect([...new Set(stdout.match(/^\S+?\.ts(?=\()/gm))].sort(), stdout).toEqual(files.sort());
}
