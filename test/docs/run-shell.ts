import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { startCommand } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";

const USUAL_ADDRESS = /(127\.0\.0\.1|localhost):3000/g;

/** A reader's terminal in `cwd`, with a database of its own. What one script exports, the next one has. */
export async function openTerminal(cwd) {
  const scripts = join(cwd, "scripts");
  mkdirSync(scripts, { recursive: true });
  const command = `#!/bin/sh\nexec node "${PACKAGE_ROOT}/bin/ringfence.js" "$@"\n`;
  writeFileSync(join(scripts, "ringfence"), command, { mode: 0o755 });
  writeFileSync(join(cwd, ".exported"), "");
  const env = {
    PATH: [scripts, dirname(process.execPath), process.env.PATH].join(delimiter),
    DATABASE_URL: await newPostgresUrl(),
    ADMIN_TOKEN: "the-token-of-the-manual",
    // So that no command asks a server that happens to be running on this machine.
    PORT: "0",
  };

  async function bash(script) {
    const whole = `exec 2>&1; source .exported; set -euo pipefail\n${script}\nexport -p > .exported`;
    const child = spawn("bash", ["-c", whole], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid, "SIGKILL")));
    const [printed, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return { printed, code };
  }

  return async function run(script, serve) {
    if (!serve) {
      if (/\bcurl\b/.test(script)) throw new Error("A block that runs curl needs serve=FLOW.");
      return bash(script);
    }
    const server = startCommand(["serve", serve], { cwd, env });
    const address = await vi.waitUntil(
      () => {
        if (server.child.exitCode !== null) throw new Error(server.output.stderr);
        return /127\.0\.0\.1:\d+/.exec(server.output.stdout)?.[0];
      },
      { timeout: 90_000 },
    );
    const failingCurl = 'curl() { command curl --silent --show-error --fail-with-body "$@"; }';
    const result = await bash(`${failingCurl}\n${script.replace(USUAL_ADDRESS, address)}`);
    server.child.kill("SIGINT");
    await server.finished;
    return result;
  };
}
