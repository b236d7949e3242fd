import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { MODEL_PRICES, scripted } from "../agents/scripted-run.ts";
import { ringfence, startCommand } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";
import { drafted, POLITE, PROCEDURE_FILE, SOUND, UNSOUND } from "./drafts.ts";

const LONG_MS = 240_000;
const AS_TERMINAL = `--import=data:text/javascript,${encodeURIComponent(
  "process.stdin.isTTY = process.stdout.isTTY = true; process.stdin.setRawMode = () => process.stdin;",
)}`;

async function desk(script) {
  const model = await scripted(script);
  const cwd = scratchFolder();
  const own = { DATABASE_URL: await newPostgresUrl(), PORT: "0" };
  const db = await openDatabase({ url: own.DATABASE_URL }, systemClock);
  onTestFinished(() => db.close());
  const other = (args, env) => ringfence(args, { cwd, env: { ...own, ...env } });
  return {
    model,
    cwd,
    other,
    token: async () => (await other(["operators", "add", "owner", "--can", "administer"])).stdout.trim(),
    published: () => db.query("select name, version, published_by from ringfence_publications"),
    charter(args = [], more = {}) {
      const env = { ...own, ...model.settings, MODEL_PRICES, ...more };
      const command = startCommand(["charter", PROCEDURE_FILE, ...args], { cwd, env });
      const prints = (text, times = 1) =>
        vi.waitUntil(() => {
          if (command.child.exitCode !== null) throw new Error(JSON.stringify(command.output));
          return command.output.stdout.split(text).length > times;
        }, LONG_MS / 2);
      return { ...command, prints };
    },
  };
}

test(
  "with no terminal it survives a crash, approves nothing, and publishes after ringfence approve",
  async () => {
    const it = await desk([drafted(UNSOUND), { ...drafted(SOUND), held: true }, drafted(SOUND, ["\x1b[2J"])]);
    const env = { OPERATOR_TOKEN: await it.token() };
    const args = ["--out", "renewals.yaml"];
    const crashing = it.charter(args, env);
    await crashing.prints("state    drafting", 2);
    await it.model.request(1);
    crashing.child.kill("SIGKILL");

    const resumed = it.charter(args, env);
    resumed.child.stdin.end("yes\n");
    const waiting = await resumed.finished;
    expect(waiting).toMatchObject({ code: 3, stderr: "" });
    expect(waiting.stdout).toMatch(
      /^resumed .*\| name: renewals.*\| stateDiagram.*is sound.*\| \\u001b\[2J/s,
    );
    expect(waiting.stdout).toMatch(/cost {5}2 answers, .*\$0\.\d+/);
    expect(it.model.requests.map(({ input }) => input.round)).toEqual([1, 2, 2]);
    expect(await it.published()).toEqual([]);

    const [approve] = /approve \S+ --digest \S+/.exec(waiting.stdout);
    expect((await it.other(approve.split(" "), env)).stdout).toContain("owner approved the request.");
    const done = await it.charter(args).finished;
    expect(done).toMatchObject({ code: 0, stdout: expect.stringContaining("Published renewals version 1") });
    expect(await it.published()).toEqual([{ name: "renewals", version: 1, published_by: "owner" }]);
    expect(readFileSync(join(it.cwd, "renewals.yaml"), "utf8")).toMatch(/^name: renewals\n/);
    expect(it.model.requests).toHaveLength(3);
  },
  LONG_MS,
);

test(
  "at a terminal it asks, takes no key that was pressed early, and sends a note back",
  async () => {
    const it = await desk([drafted(SOUND), drafted(POLITE)]);
    const command = it.charter([], { OPERATOR_TOKEN: await it.token(), NODE_OPTIONS: AS_TERMINAL });
    command.child.stdin.write("yes\n");
    for (const [question, times, answer] of [
      ["Publish it?", 1, "no"],
      ["What should the model change?", 1, "Thank the caller."],
      ["Publish it?", 2, "yes"],
    ]) {
      await command.prints(question, times);
      command.child.stdin.write(`${answer}\n`);
    }
    expect((await command.finished).code).toBe(0);
    expect(it.model.requests[1].input.notes).toEqual(["Thank the caller."]);
    expect(await it.published()).toEqual([{ name: "renewals", version: 1, published_by: "owner" }]);
  },
  LONG_MS,
);

test(
  "when the rounds run out it gives the findings and saves the draft, but over no other file",
  async () => {
    const it = await desk([drafted(UNSOUND)]);
    const failed = await it.charter(["--rounds", "1"]).finished;
    expect(failed.code).toBe(1);
    expect(failed.stdout).toMatch(/"at most two renewals" is broken.*of round 1, is not sound/s);
    const [saved] = readdirSync(it.cwd).filter((file) => file.endsWith(".yaml"));
    expect(readFileSync(join(it.cwd, saved), "utf8")).toBe(UNSOUND);

    writeFileSync(join(it.cwd, "mine.yaml"), "name: mine\n");
    const refused = await it.charter(["--out", "mine.yaml"]).finished;
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("mine.yaml exists") });
  },
  LONG_MS,
);

test("with no model it says what to set", async () => {
  const { code, stderr } = await ringfence(["charter", PROCEDURE_FILE]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Set AGENT_MODEL")]);
});
