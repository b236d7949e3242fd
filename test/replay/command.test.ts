import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chosenRuns } from "../../src/cli/chosen-runs.ts";
import { fileSource } from "../../src/cli/export-file.ts";
import { moment } from "../../src/cli/run-arguments.ts";
import { recordsOf } from "../../src/store/run-source.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";
import { fixture, site } from "./site.ts";

const [RUNS, V1, V2] = ["runs.jsonl", "trip-1.ts", "trip-2.ts"].map((name) => fixture(`format-2/${name}`));
const UPGRADED = "203a";
const exported = readFileSync(RUNS, "utf8");

const replay = (...args) => ringfence(["replay", ...args], { env: { PORT: "0" } });

function saved(content, name = "runs.jsonl") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

test("a run is replayed from an export with no database, to its end or to a step", async () => {
  const whole = await replay(UPGRADED, "--from", RUNS, "--flow", V1, "--flow", V2);
  expect([whole.code, whole.stdout]).toEqual([0, expect.stringContaining("14 of 14 steps checked")]);
  const part = await replay(UPGRADED, "--from", RUNS, "--flow", V2, "--to", "11", "--json");
  expect(JSON.parse(part.stdout)).toMatchObject({
    snapshot: { value: "booking" },
    skipped: [{ from: 1, to: 9 }],
  });
});

test("an altered export diverges, with exit status 1", async () => {
  const altered = saved(exported.replaceAll('"output":{"cents":42000}', '"output":{"cents":1}'));
  const { code, stdout } = await replay("4cdf", "--from", altered, "--flow", V2);
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining("diverges at step 4, in quoting, on effect quote."),
  ]);
});

test("the gate passes a harmless change, and groups the runs that a harmful one breaks", async () => {
  expect(await replay("--against", V2, "--from", RUNS)).toMatchObject({
    code: 0,
    stdout: "Replayed 3 runs on trip version 2: none diverged.\n",
  });
  expect((await replay("--against", V2, "--from", RUNS, "--strict")).code).toBe(1);

  const source = readFileSync(fixture("format-2/trip.ts"), "utf8").replace("600000", "300000");
  const changed = saved(
    `${source}\nimport { defineFlow } from "ringfence";\nexport default defineFlow(trip(2));`,
    "flow.ts",
  );
  const { code, stdout } = await replay("--against", changed, "--from", RUNS);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^2 runs in terms, on action AGREE\n +timers +stored +\[\{"ms":600000\}\]\n +now +\[\{"ms":300000\}\]/,
  );
  const limited = await replay("--against", changed, "--from", RUNS, "--limit", "1", "--json");
  expect(JSON.parse(limited.stdout)).toMatchObject({ replayed: 1, diverged: 1 });
});

test("a gate with no run to replay passes only when that is allowed", async () => {
  const empty = ["--against", V2, "--from", RUNS, "--status", "parked"];
  expect(await replay(...empty)).toMatchObject({ code: 2, stderr: expect.stringContaining("--allow-empty") });
  expect((await replay(...empty, "--allow-empty")).code).toBe(0);
});

test.each([
  [[], /Give one run's id/],
  [[UPGRADED], /taken by trip version 2. Give that version as --flow/],
  [[UPGRADED, "--flow", "verify"], /verify is the flow verify, and the run is of trip/],
  [[UPGRADED, "--flow", V2, "--to", "15"], /only 14 steps/],
  [[UPGRADED, "--effects"], /--effects needs --fork/],
  [[UPGRADED, "--strict"], /--strict needs --against/],
  [[UPGRADED, "--against", "verify"], /is of trip, not verify/],
  [["--against", V2, "--identity", ""], /empty value/],
])("replay %j is unusable", async (args, message) => {
  expect(await replay(...args, "--from", RUNS)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a fork is made with no server running, and warns when its effects are real", async () => {
  const it = await site();
  const { id } = await (await it.trip()).book();
  const fork = (...args) =>
    it.command(["replay", id, "--flow", V1, "--to", "7", "--fork", "--json", ...args]);
  const [off, on] = [await fork(), await fork("--effects")];
  expect([off.stderr, on.stderr]).toEqual(["", expect.stringContaining("effects are real")]);
  for (const [{ stdout }, recorded] of [
    [off, true],
    [on, false],
  ]) {
    const { state, snapshot } = await it.runtime.store.load(JSON.parse(stdout).fork.id);
    expect([state, "recorded" in snapshot]).toEqual(["booked", recorded]);
  }
});

test.each([
  ["a byte order mark and CRLF", `\ufeff${exported.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${exported}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${exported}`, "utf16le").swap16()],
  ["blank lines and no last line end", `\n${exported.replaceAll("\n", "\n \n").trimEnd()}`],
  ["a second copy joined on", `${exported}\ufeff${exported}`],
])("an export is read with %s", async (_, content) => {
  const read = (path) => Array.fromAsync(recordsOf(fileSource(path), {}));
  expect(await read(saved(content))).toEqual(
    exported
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );
});

test.each([
  [exported.slice(0, -20), /line 4, is not whole JSON/],
  ["run_id,flow\n", /line 1, is not whole JSON.*--format jsonl/],
  ["null", /line 1, is not a run/],
  ['{"format":3}', /newer Ringfence/],
  [exported.replace('"stateAfter":"choosing"', '"stateAfter":1'), /line 1, has a bad journal.0.stateAfter/],
  [Buffer.from('{"city":"é"}', "latin1"), /Save it as UTF-8/],
])("a broken export is refused with its cause (%#)", (content, message) => {
  expect(() => fileSource(saved(content))).toThrow(message);
});

test("a time is never guessed", () => {
  expect(["2026-01-31", "2026-01-31T09:00-06:00"].map(moment)).toEqual([
    "2026-01-31T00:00:00.000Z",
    "2026-01-31T15:00:00.000Z",
  ]);
  for (const text of ["01/02/2026", "2026-02-30", "2026-01-31T09:00", "7"])
    expect(() => moment(text)).toThrow(/is not a time/);
});

test("the gate tries the upgrade on each open run, and says when there is none", async () => {
  const it = await site();
  await (await it.trip()).book();
  await it.trip();
  const source = readFileSync(fixture("format-2/trip.ts"), "utf8");
  const gate = (upgrades, ...args) => {
    const flow = `defineFlow({ ...trip(1), version: 2, upgrades: ${upgrades} })`;
    const path = saved(
      `${source}\nimport { defineFlow } from "ringfence";\nexport default ${flow};`,
      "flow.ts",
    );
    return it.command(["replay", "--against", path, ...args]);
  };
  expect(await gate("{ 1: (run) => run }", "--strict")).toMatchObject({ code: 0, stderr: "" });
  expect(await gate('{ 1: () => ({ state: "gone" }) }')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /^1 run in choosing, on upgrade\n.*version 1 fails. There is no state "gone"/,
    ),
  });
  expect(await gate("{}")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("take over 1 open run"),
  });
  const strict = await gate("{}", "--strict", "--json");
  expect([strict.code, JSON.parse(strict.stdout)]).toMatchObject([1, { diverged: 0, stranded: 1 }]);
});

test("a shipped flow never stands in for a copy of it in the working folder", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "refund"));
  const from = ["--from", saved(exported.replaceAll('"flow":"trip"', '"flow":"refund"'))];
  for (const [args, problem] of [
    [["replay", "--against", "refund", ...from], "Write ./refund for yours"],
    [["approve", "ab", "--flow", "refund"], "Write ./refund for yours"],
    [["replay", "3267", ...from], "Give that version as --flow PATH"],
  ]) {
    const { code, stderr } = await ringfence(args, { cwd, env: { PORT: "0" } });
    expect([code, stderr]).toEqual([2, expect.stringContaining(problem)]);
  }
});

test("a fork that is refused exits with 2, as nothing diverged", async () => {
  const it = await site();
  const { id } = await it.api(`/${(await (await it.trip()).book()).id}/fork`, { to: 1 });
  expect(await it.command(["replay", id, "--flow", V1, "--fork", "--effects"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^ringfence: Effects were off at step 2/),
  });
});

test("joined exports are read newest first, and a run that is named twice counts once", async () => {
  const at = (day, line) => JSON.stringify({ ...JSON.parse(line), startedAt: `2030-01-0${day}T00:00:00Z` });
  const lines = exported.trim().split("\n");
  const source = fileSource(saved([at(1, lines[1]), at(2, lines[2])].join("\n")));
  const read = async (ids) =>
    (await Array.fromAsync(chosenRuns(source, ids, {}))).map(({ id }) => id.slice(0, 4));
  expect([await read([]), await read(["4c", "4cdf"])]).toEqual([["203a", "4cdf"], ["4cdf"]]);
});
