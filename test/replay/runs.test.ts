import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { fileSource } from "../../src/cli/export-file.ts";
import { apiThrough } from "../../src/cli/server-api.ts";
import { trailLines } from "../../src/runtime/audit-trail.ts";
import { runRoutes } from "../../src/server/runs-api.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { recordsOf } from "../../src/store/run-source.ts";
import { done } from "../fixtures/format-2/trip.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";
import { changedTrip } from "./journals.ts";
import { database, fixture, parkedTrip, parkingTrip, site } from "./site.ts";

const NASTY = '=HYPERLINK("x"),\u001b[2J\u009b31m\u202e\0\r\né';

async function nastyTrip(it) {
  const trip = await it.trip({ from: NASTY });
  await trip.send("model", NASTY, () => ({
    kind: "action",
    action: NASTY,
    params: { [NASTY]: NASTY },
    turn: 1,
  }));
  return trip;
}

test("the list is filtered by flow, status, caller, identity and time", async () => {
  const it = await site();
  const first = await (await it.trip()).book("rome", "m1");
  await it.clock.advance(86_400_000);
  const second = await it.trip({ from: "+15555550100", to: "+15555550177", placed: true });
  const found = async (query) => (await it.api(`?${query}`)).runs.map(({ id }) => id);
  for (const query of ["status=done", "number=%2B15555550142", "identity=m1", "until=2030-01-02"])
    expect(await found(query), query).toEqual([first.id]);
  for (const query of [
    "status=active",
    "number=%2B15555550177",
    "since=2030-01-02",
    `prefix=${second.id.slice(0, 11)}`,
  ])
    expect(await found(query), query).toEqual([second.id]);
  for (const query of ["flow=bank", "number=%2B15555550100", "identity=%00"])
    expect(await found(query), query).toEqual([]);
  for (const query of [
    "status=open",
    "since=yesterday",
    "since=0000-01-01",
    "number=+15555550142",
    "prefix=%25",
  ])
    expect((await it.api(`?${query}`)).code, query).toBe(400);
});

test("paging goes on although the last run of a page has been deleted", async () => {
  const it = await site();
  for (let count = 0; count < 3; count++) await it.trip();
  const all = (await it.api("")).runs;
  const { runs, next } = await it.api("?limit=2");
  expect((await it.api(`?before=${runs[1].id}`)).runs).toEqual([all[2]]);
  await it.db.query("delete from ringfence_runs where id = $1", [runs[1].id]);
  expect(await it.api(`?limit=2&before=${next}`)).toEqual({ code: 200, runs: [all[2]], next: null });
});

test("show tells who did what and why, with the evidence of consent and each attempt", async () => {
  const it = await site();
  const { id } = await (await it.trip()).book("oslo");
  const { stdout } = await it.command(["runs", "show", id.slice(0, 8).toUpperCase()]);
  for (const words of [
    "quote may or may not have happened. The airline did not answer.",
    '1:quote, attempt 2, done {"cents":42000}',
    'consent to "It costs $420.00. Do you agree?", for book',
    "answered by key 1",
    'approved by supervisor: "Within the budget."',
    "starts 3:book:flight:undo",
  ])
    expect(stdout).toContain(words);
});

test("a prefix that fits several runs or none is refused", async () => {
  const it = await site();
  for (let count = 0; count < 17; count++) await it.trip();
  const shared = (await it.ids()).find((id, at, all) => id[0] === all[at + 1]?.[0])[0];
  expect(await it.command(["runs", "show", shared])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Several runs"),
  });
  expect(await it.command(["runs", "show", "0".repeat(20)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no run"),
  });
});

test("a caller's control characters never reach the terminal, and JSON keeps them exactly", async () => {
  const it = await site();
  const { id } = await nastyTrip(it);
  const commands = [
    ["runs"],
    ["runs", "show", id],
    ["runs", "export", "--format", "csv"],
    ["runs", "export"],
  ];
  const outputs = await Promise.all(commands.map((args) => it.command(args)));
  for (const { stdout } of outputs) {
    expect(stdout).toContain("HYPERLINK");
    expect(stdout.replace(/^\ufeff|\r?\n/g, "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  }
  expect(JSON.parse(outputs[3].stdout).journal[1].input.params).toEqual({ [NASTY]: NASTY });
});

test("CSV has a row for each step, and its text stays text in a spreadsheet", async () => {
  const it = await site();
  await nastyTrip(it);
  const [head, ...rows] = (await (await it.request("/export?format=csv")).text()).trimEnd().split("\r\n");
  const cells = (row) =>
    [...`${row},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)].map(
      ([, text, bare]) => text?.replaceAll('""', '"') ?? bare,
    );
  const step = Object.fromEntries(head.split(",").map((name, at) => [name, cells(rows[1])[at]]));
  expect(rows).toHaveLength(2);
  expect(step).toMatchObject({ seq: "2", call_to: "'+15555550100", verdict: "unknown_action" });
  for (const name of ["call_from", "subject", "reason"]) expect(step[name]).toMatch(/^'=HYPERLINK\("x"\),/);
  expect(JSON.parse(step.input).action).toBe(NASTY);
});

test("an export is private, spans pages, and leaves no file when it fails", async () => {
  const it = await site();
  for (let count = 0; count < 205; count++) await it.trip();
  const cwd = scratchFolder();
  expect((await it.command(["runs", "export", "--out", "all.jsonl"], { cwd })).stderr).toContain("205 runs");
  const lines = readFileSync(join(cwd, "all.jsonl"), "utf8").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).id).sort()).toEqual(await it.ids());
  expect(statSync(join(cwd, "all.jsonl")).mode & 0o077).toBe(0);
  const failed = await it.command(
    ["runs", "export", (await it.ids())[0], "0".repeat(20), "--out", "some.csv"],
    { cwd },
  );
  expect([failed.code, readdirSync(cwd)]).toEqual([2, ["all.jsonl"]]);
});

test("retry gives a parked effect another attempt under its key, once the caller has gone", async () => {
  const it = await site(parkingTrip());
  const trip = await it.trip();
  await trip.choose();
  expect(await it.api(`/${trip.id}/retry`, {})).toMatchObject({
    code: 409,
    error: expect.stringContaining("still on the line"),
  });
  await trip.hangUp();
  expect((await it.api(`/${trip.id}/retry`, {})).code).toBe(200);
  expect(done.map(({ key }) => key)).toEqual([`${trip.id}:1:quote`, `${trip.id}:1:quote`]);
  expect(await it.api(`/${trip.id}`)).toMatchObject({ status: "abandoned", context: { cents: 42_000 } });
  expect((await it.api(`/${trip.id}/retry`, {})).error).toBe("This run is abandoned, not parked.");
});

test("settle records how an effect ended, and who said so, without running it", async () => {
  const it = await site(parkingTrip());
  const { id } = await parkedTrip(it);
  expect((await it.api(`/${id}/settle`, { effect: "9:x", done: 1 })).error).toMatch(/There are: 1:quote/);
  for (const body of [{}, { done: 1, failed: "x" }])
    expect((await it.api(`/${id}/settle`, body)).code).toBe(400);
  expect(
    await it.api(`/${id}/settle`, { effect: `${id}:1:quote`, failed: "Not in their books." }),
  ).toMatchObject({ state: "failed" });
  expect((await it.api(`/${id}`)).journal.at(-1).input).toMatchObject({ kind: "unpark", operator: "admin" });
  expect(done).toHaveLength(1);
});

test("with no server running, show says why a run is parked, and settle needs its flow", async () => {
  const it = await site(parkingTrip());
  const { id } = await parkedTrip(it);
  expect((await it.command(["runs", "show", id])).stdout).toMatch(
    /Effect +1:quote.*\nParked +at step 3: quote may have happened/,
  );
  const settle = ["runs", "settle", id.slice(0, 8), "--done", '{"cents":5}'];
  expect(await it.command(settle)).toMatchObject({ code: 2, stderr: expect.stringContaining("--flow PATH") });
  expect((await it.command([...settle, "--flow", fixture("format-2/trip-1.ts")])).code).toBe(0);
  expect((await it.api(`/${id}`)).context.cents).toBe(5);
});

test("the permission to view reads runs, and changes none", async () => {
  const it = await site();
  const { id } = await it.trip();
  const statuses = (permissions, method, paths) => {
    const app = new Hono()
      .use((c, next) => c.set("principal", { name: "auditor", permissions }) ?? next())
      .route("/", runRoutes({ runtime: it.runtime, isRinging: async () => false }));
    return Promise.all(paths.map(async (path) => (await app.request(path, { method })).status));
  };
  const reads = ["/", "/export", `/${id}`, `/${id}/record`, `/${id}/replay`, `/${id}/timeline`];
  const writes = ["/erase", `/${id}/fork`, `/${id}/retry`, `/${id}/settle`];
  expect(await statuses(["view"], "GET", reads)).toEqual(reads.map(() => 200));
  expect(await statuses([], "GET", reads)).toEqual(reads.map(() => 403));
  expect(await statuses(["view"], "POST", writes)).toEqual(writes.map(() => 403));
});

test("a command asks the running server when it has a token, and else reads DATABASE_URL", async () => {
  const it = await site();
  const { id } = await it.trip();
  const settings = readSettings({ PORT: "0", LOG_LEVEL: "silent" });
  const server = await startServer({ flow: changedTrip(), settings, db: it.db, passing: true });
  onTestFinished(() => server.close());
  const PORT = new URL(server.url).port;
  const show = (env) => ringfence(["runs", "show", id], { env: { PORT, ...env } });
  const [admin, direct, wrong, none] = await Promise.all([
    show({ ADMIN_TOKEN: server.adminToken }),
    show({ DATABASE_URL: it.url }),
    show({ ADMIN_TOKEN: server.adminToken, OPERATOR_TOKEN: "another" }),
    show({}),
  ]);
  expect([admin.code, direct.code, wrong.code, none.code]).toEqual([0, 0, 2, 2]);
  expect(admin.stdout).toBe(direct.stdout);
});

test("a command creates no database, and no tables in somebody else's", async () => {
  const cwd = scratchFolder();
  for (const args of [
    ["runs"],
    ["replay", "--against", "bank", "--allow-empty"],
    ["runs", "retry", "ab"],
    ["approvals"],
    ["operators", "list"],
  ]) {
    const { code, stderr } = await ringfence(args, { cwd, env: { PORT: "0" } });
    expect([code, stderr, readdirSync(cwd)]).toEqual([
      2,
      expect.stringContaining("There is no database in"),
      [],
    ]);
  }
  const { command } = await database();
  for (const args of [["runs", "erase", "--identity", "m1"], ["approvals"], ["runs"]])
    expect((await command(args)).stderr).toContain("has no Ringfence tables");
  expect((await command(["operators", "add", "clerk"])).code).toBe(0);
});

test("CSV starts no formula in a spreadsheet that splits at semicolons", async () => {
  const it = await site();
  const text = 'a;=1+1; "@b;c';
  await (await it.trip()).send("model", text, () => ({
    kind: "action",
    action: "X",
    params: { text },
    turn: 1,
  }));
  const csv = await (await it.request("/export?format=csv")).text();
  expect(csv).toContain(`"a;'=1+1;' ""@b;c"`);
  expect(csv).toContain('""text"":""a\\u003b=1+1; \\""@b;c""');
});

test("CSV gives each step the version that took it", async () => {
  const upgraded = recordsOf(fileSource(fixture("format-2/runs.jsonl")), { prefix: "203a" });
  const [, ...rows] = await Array.fromAsync(trailLines(upgraded, "csv"));
  expect(rows.map((row) => row.split(",")[2]).join("")).toBe("11111111122222");
});

test("an export with a misspelt filter is refused", async () => {
  expect(await (await site()).api("/export?numbr=1")).toMatchObject({
    code: 400,
    error: expect.stringContaining("takes only format, flow, number"),
  });
});

test("an answer that is cut short is never taken for a run", async () => {
  const api = apiThrough(async () => new Response('{"format":2,"id'), "The server", "token");
  await expect(api("/runs/1/record")).rejects.toThrow("The server broke its answer off.");
});
