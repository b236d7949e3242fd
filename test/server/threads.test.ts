import { execFile } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

/** Stripping types runs WebAssembly, whose first code dies when V8 optimises it. */
async function collectsCode(start) {
  const program = `
    import { stripTypeScriptTypes } from "node:module";
    import { setFlagsFromString } from "node:v8";
    import { Worker } from "node:worker_threads";
    import { startThread } from "${new URL("../../src/host/thread.ts", import.meta.url)}";
    ${start}("", { eval: true, execArgv: [] });
    setFlagsFromString("--trace-wasm-code-gc");
    stripTypeScriptTypes("{ let count: number = 1; }".repeat(20000));`;
  const flags = ["--stress-wasm-code-gc", "--wasm-sync-tier-up", "--input-type=module"];
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, "--eval", program]);
  return stdout.includes("Triggering GC");
}

test.runIf(process.versions.v8.startsWith("13."))(
  "on Node 24 no WebAssembly code is collected once a thread has started, as V8 could free it twice",
  async () => {
    expect(await collectsCode("new Worker")).toBe(true);
    expect(await collectsCode("startThread")).toBe(false);
  },
);

test("every thread is started by startThread", () => {
  const files = globSync("{src,scripts}/**/*.ts", { cwd: PACKAGE_ROOT });
  const starters = files.filter((it) => readFileSync(join(PACKAGE_ROOT, it), "utf8").includes("new Worker("));
  expect(starters).toEqual(["src/host/thread.ts"]);
});
