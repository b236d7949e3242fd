#!/usr/bin/env node
// Plain JavaScript, so that an older Node can run it and say what is wrong.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const ownNode = path(".tools/node/bin/node");

if (Number(process.versions.node.split(".")[0]) >= 24) {
  // A clone runs from source. The package has only compiled code, as Node strips no types under node_modules.
  const main = ["src/cli/main.ts", "dist/src/cli/main.js"].find((file) => existsSync(path(file)));
  if (!main) {
    console.error(
      "ringfence: this copy was not built. From a git URL it needs npm to run its prepare script: install it again without ignore-scripts, or install a tarball from npm pack.",
    );
    process.exit(2);
  }
  await import(`../${main}`);
} else if (existsSync(ownNode) && process.execPath !== ownNode) {
  const child = spawn(ownNode, process.argv.slice(1), { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => process.exit(code ?? 1));
} else {
  console.error(
    `ringfence: Node 24 or newer is needed, and this is ${process.version}. Install it from nodejs.org.`,
  );
  process.exit(2);
}
