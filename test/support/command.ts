import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { scratchFolder } from "./scratch.ts";

/** Starts the real command in a folder of its own, with none of this machine's settings. */
export function startCommand(args, { env = {}, cwd = scratchFolder() } = {}) {
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, "bin/ringfence.js"), ...args], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, output, finished: once(child, "close").then(([code]) => ({ code, ...output })) };
}

export const ringfence = (args, options) => startCommand(args, options).finished;
