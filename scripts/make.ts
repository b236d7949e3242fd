// Makes assets/: the speech weights, the page, and the test kit's schemas. With --package, also compiles dist/.
// It needs only Node and the development dependencies, as npm runs it wherever the git URL is installed.
import { spawnSync } from "node:child_process";
import { cpSync, globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../src/host/package-files.ts";

function run(...args: string[]): void {
  const { status } = spawnSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

process.chdir(PACKAGE_ROOT);
run("scripts/copy-speech-weights.ts");
run("scripts/generate-schemas.ts");
run("node_modules/vite/bin/vite.js", "build", "--config", "src/console/vite.config.ts", "--logLevel", "warn");

if (process.argv.includes("--package")) {
  rmSync("dist", { recursive: true, force: true });
  run("node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json");
  for (const file of globSync("machines/*/*.{yaml,md}")) cpSync(file, join("dist", file));
}
