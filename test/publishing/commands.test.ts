import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";
import { errand, listing, poll, registry, unsound } from "./documents.ts";
import { node } from "./node.ts";

/** A working folder with these files, and the real command in it. */
function folder(files, env) {
  const cwd = scratchFolder();
  const write = (name, content) =>
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { cwd, write, command: (...args) => ringfence(args, { cwd, env }) };
}

const settingsFor = ({ server }) => ({ PORT: new URL(server.url).port, ADMIN_TOKEN: server.adminToken });

test("through a running server, a file is published, listed, rolled back and its answers are saved", async () => {
  const it = await node(listing(poll("Old?")));
  const { command, cwd } = folder({ "poll.json": poll("New?"), "bad.json": unsound() }, settingsFor(it));
  expect(await command("publish", "poll.json")).toEqual({
    code: 0,
    stdout: "Published poll version 2.\n",
    stderr: "",
  });
  await it.run(["Q1_C1", ["Q2_ANSWER", { answer: "=Té" }]]);
  expect(await command("publish", "bad.json")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("lost"),
  });
  expect((await command("rollback", "poll", "1")).stdout).toBe("Published poll version 3.\n");
  expect((await command("versions")).stdout).toMatch(
    /poll +3 +latest .*admin\n.*2 +earlier.*\n.*1 +earlier.*serve\n$/,
  );

  expect((await command("answers", "poll", "--out", "answers.csv")).code).toBe(0);
  const file = join(cwd, "answers.csv");
  expect([readFileSync(file, "utf8")[0], statSync(file).mode & 0o777]).toEqual(["\ufeff", 0o600]);
  expect(parse(readFileSync(file), { bom: true, columns: true })).toMatchObject([
    { version: "2", "q2: Why tea?": "'=Té" },
  ]);
});

test("a running server's registry is the one that counts, and a fault is placed in the author's file", async () => {
  const it = await node(listing(errand("one"), registry()));
  const { command } = folder(
    { "two.json": errand("two"), "mail.json": errand("two", "mail") },
    settingsFor(it),
  );
  expect((await command("publish", "two.json")).code).toBe(0);
  expect(await command("publish", "mail.json")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/mail\.json:\d\d:\d+: .*"mail" is not an effect in the registry/),
  });
});

test("with no server, a call tries a file without publishing it, and its run replays once the file is gone", async () => {
  const env = { PORT: "0", DATABASE_URL: await newPostgresUrl() };
  const { command, write } = folder({ "poll.json": poll("Old?") }, env);
  expect(await command("publish", "poll.json")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("the database at DATABASE_URL"),
  });
  write("poll.json", poll("Draft?"));
  const { runId, state, transcript } = JSON.parse(
    (await command("call", "poll.json", "--press", "2", "--json")).stdout,
  );
  expect([state, transcript.at(-1).text]).toEqual(["q3", expect.stringContaining("Draft?")]);

  write("poll.json", "");
  const [latest, replayed, answers] = await Promise.all([
    command("versions", "poll", "latest"),
    command("replay", runId, "--json"),
    command("answers", "poll"),
  ]);
  expect(JSON.parse(latest.stdout)).toEqual(poll("Old?"));
  expect([replayed.code, JSON.parse(replayed.stdout).version]).toEqual([0, 2]);
  expect(parse(answers.stdout, { bom: true, columns: true })).toMatchObject([
    { run_id: runId, stopped_at: "q3" },
  ]);
});

test("a mistake is named, and makes no database", async () => {
  const { command, cwd } = folder({ "survey.yaml": poll(), "broken.yaml": "name: [" }, { PORT: "0" });
  for (const [args, cause] of [
    [["publish", "survey"], "Write ./survey.yaml for yours"],
    [["publish", "broken.yaml"], "broken.yaml:1:"],
    [["publish", "verify"], "is a TypeScript flow"],
    [["rollback", "poll", "1"], "There is no database"],
    [["serve", "pol"], 'There is no flow "pol"'],
  ])
    expect(await command(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(existsSync(join(cwd, ".data"))).toBe(false);
});

test("a published flow or a folder keeps a name that a flow with no call is shipped under", async () => {
  const env = { PORT: "0", DATABASE_URL: await newPostgresUrl() };
  const { command, cwd, write } = folder({ "mine.json": poll("Mine?", { name: "planner" }) }, env);
  expect((await command("publish", "mine.json")).stdout).toContain("Published planner version 1.");
  const { runId, state } = JSON.parse((await command("call", "planner", "--json")).stdout);
  expect(state).toBe("q1");
  expect(await command("replay", runId)).toMatchObject({ code: 0 });

  mkdirSync(join(cwd, "recipe"));
  write("recipe/flow.json", poll("Mine too?", { name: "recipe" }));
  expect((await command("diagram", "recipe")).stdout).toContain("q1");
}, 180_000);
