import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { vi } from "vitest";
import { apiOf } from "../publishing/node.ts";
import { startCommand } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const soon = (condition) => vi.waitUntil(condition, { interval: 50, timeout: 120_000 });

/**
 * `ringfence serve` in a folder with these files. It is a process of its own, as vitest loads modules
 * itself, past the hooks by which they are reloaded.
 */
export async function serving(files, args, env = {}) {
  const cwd = scratchFolder();
  function write(name, text) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  for (const [name, text] of Object.entries(files)) write(name, text);
  const command = startCommand(["serve", ...args], { cwd, env: { PORT: "0", ...env } });
  const link = () => /(http:\S+)\/#token=(\S+)/.exec(command.output.stdout);
  await soon(() => link() ?? command.child.exitCode !== null);
  if (!link()) throw new Error(command.output.stderr);
  const [, url, adminToken] = link();
  const { api } = apiOf({ url, adminToken });
  const flows = async () => (await api("/catalog")).flows;
  /** Makes an edit, and gives the flow's entry in the catalog once that has changed. */
  async function after(edit, at = 0) {
    const before = JSON.stringify((await flows())[at]);
    edit();
    await soon(async () => JSON.stringify((await flows())[at]) !== before);
    return (await flows())[at];
  }
  const save = (name, text, at = 0) => after(() => write(name, text), at);
  return { ...command, cwd, url, adminToken, api, flows, write, after, save };
}
