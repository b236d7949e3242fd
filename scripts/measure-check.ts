// Times `ringfence check` from the start of its process to its end: node scripts/measure-check.ts
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import type { Report } from "../src/check/check.ts";
import { PACKAGE_ROOT } from "../src/host/package-files.ts";

const TRIES = 3;

/** Each counter has an action that raises it while `guard` holds. */
function counters(names: string, guard: string): string {
  return `
import { defineFlow } from "ringfence";
import { assign } from "xstate";

const names = [..."${names}"];
const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
const raise = (name) => ({
  guard: ({ context }) => ${guard},
  actions: assign({ [name]: ({ context }) => context[name] + 1 }),
});

export default defineFlow({
  name: "counters",
  context: each(() => 0),
  actions: { ...each(() => ({})), DONE: {} },
  machine: {
    initial: "counting",
    states: { counting: { on: { ...each(raise), DONE: "done" } }, done: { type: "final" } },
  },
});`;
}

const SYNTHETIC = {
  "five counters to 10": counters("ABCDE", "context[name] < 9"),
  "one counter to 100,000": counters("A", "context[name] < 99_999"),
  "five counters, and every guard reads all": counters("ABCDE", "({ ...context })[name] < 9"),
};

const cwd = mkdtempSync(join(tmpdir(), "ringfence-"));

function measure(title: string, flow: string): void {
  const runs = Array.from({ length: TRIES }, () => {
    const began = performance.now();
    const args = [join(PACKAGE_ROOT, "bin/ringfence.js"), "check", flow, "--json"];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env: {}, encoding: "utf8" });
    if (status !== 0) throw new Error(`${title} is not sound.\n${stdout}${stderr}`);
    return { seconds: (performance.now() - began) / 1_000, ...(JSON.parse(stdout) as Report).search };
  });
  const median = runs.sort((a, b) => a.seconds - b.seconds)[(TRIES - 1) / 2];
  const figures = [median?.configurations, median?.steps].map((it) => it?.toLocaleString("en-US"));
  console.log(`| ${title} | ${figures.join(" | ")} | ${median?.seconds.toFixed(1)} s |`);
}

try {
  console.log(`Medians of ${TRIES}, on ${cpus().length} cores of ${cpus()[0]?.model}\n`);
  console.log("| Flow | Configurations | Steps | Time |\n|---|---|---|---|");
  for (const name of ["bank", "refund", "clinic"]) measure(`\`${name}\``, name);
  for (const [title, source] of Object.entries(SYNTHETIC)) {
    writeFileSync(join(cwd, "counters.js"), source);
    measure(title, "counters.js");
  }
} finally {
  rmSync(cwd, { recursive: true });
}
