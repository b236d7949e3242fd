import { spawnSync } from "node:child_process";

const LIMIT_MS = 15 * 60_000;

/** Throws if it fails. What npm prints goes to standard error. */
export function npm(args: string[], cwd: string, settings: Record<string, string> = {}): void {
  const env = { ...process.env, ...settings };
  const line = ["npm", ...args].join(" ");
  // On Windows npm is a script, which only a shell runs. So a path goes in `settings`, and never in `args`.
  const { status, signal, error } = spawnSync(line, {
    cwd,
    env,
    shell: true,
    stdio: [0, 2, 2],
    timeout: LIMIT_MS,
  });
  if (status !== 0) throw new Error(`${line} failed (${error?.message ?? signal ?? `exit code ${status}`}).`);
}
