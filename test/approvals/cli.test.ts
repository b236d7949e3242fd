import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import refund from "../../machines/refund/flow.ts";
import { decide } from "../../src/cli/decide.ts";
import { systemClock } from "../../src/host/clock.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import expenses from "./expenses.ts";
import { claim, node } from "./node.ts";

vi.setConfig({ testTimeout: 240_000 });

const ADMIN_TOKEN = "token-for-the-approval-tests";

async function running() {
  const it = await node(expenses, { clock: new FakeClock(Date.now()), env: { ADMIN_TOKEN } });
  const PORT = new URL(it.url).port;
  return { ...it, PORT, run: (args, env) => ringfence(args, { env: { PORT, ...env } }) };
}

/** A database that commands find no server for. */
async function unserved(flow) {
  const DATABASE_URL = await newPostgresUrl();
  const db = await openDatabase({ url: DATABASE_URL }, systemClock);
  onTestFinished(() => db.close());
  const it = await node(flow, { db, clock: new FakeClock(Date.now()), passing: true });
  return { ...it, run: (args, env) => ringfence(args, { env: { PORT: "0", DATABASE_URL, ...env } }) };
}

const failure = (code, problem) => ({ code, stderr: expect.stringMatching(problem) });

test("operators are added, changed, rotated and removed through a running server", async () => {
  const it = await running();
  const operators = (...args) => it.run(["operators", ...args], { ADMIN_TOKEN });
  const added = await operators("add", "clerk", "--can", "view, aprove");
  expect(added.stdout).toMatch(/^rfo_\S+\n$/);
  expect(added.stderr).toContain('"aprove" is not built in');
  expect((await operators("permit", "clerk", "--can", "approve")).stdout).toBe("clerk  can approve\n");
  const rotated = await operators("rotate", "clerk");
  const list = ({ stdout }) => it.run(["approvals"], { OPERATOR_TOKEN: stdout.trim() });
  expect(await list(added)).toMatchObject(failure(2, /does not know this OPERATOR_TOKEN/));
  expect(await list(rotated)).toMatchObject({ code: 0, stdout: "No request is waiting for you.\n" });
  await operators("remove", "clerk");
  expect((await operators("list")).stdout).toMatch(/^clerk {2}removed on \d{4}-/);
  expect(await operators("add", "admin")).toMatchObject(failure(2, /cannot be admin/));
});

test("off a terminal, a decision without a digest prints the request and the command that decides it", async () => {
  const it = await running();
  const { runId, digest } = await claim(it);
  const env = { OPERATOR_TOKEN: (await it.operator("clerk")).token };
  const shown = await it.run(["deny", runId, "--note", "It's late"], env);
  expect(shown).toMatchObject({ code: 2, stdout: expect.stringContaining("Pay $80.00 for a taxi") });
  expect(shown.stderr).toContain(`ringfence deny ${runId} --digest ${digest} --note 'It'\\''s late'`);
  expect(await it.decisions(runId)).toEqual([]);

  const args = ["deny", runId, "--digest", digest.slice(0, 12), "--note", "It's late"];
  expect(await it.run(args, env)).toMatchObject({
    code: 0,
    stdout: "clerk denied the request. The run went to denied.\n",
  });
  expect(await it.run(args, env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("clerk had denied this request already"),
  });
  expect(await it.decisions(runId)).toMatchObject([
    { input: { operator: "clerk", note: "It's late", digest } },
  ]);
});

test("a decision with no operator, or a short or stale digest, decides nothing", async () => {
  const it = await running();
  const { runId, digest } = await claim(it);
  const env = { OPERATOR_TOKEN: (await it.operator("clerk")).token };
  const deny = (given, settings) => it.run(["deny", runId, "--digest", given], settings);
  expect(await deny(digest, { ADMIN_TOKEN })).toMatchObject(failure(2, /needs a name. Set OPERATOR_TOKEN/));
  expect(await deny(digest, { OPERATOR_TOKEN: ADMIN_TOKEN })).toMatchObject(
    failure(2, /not an operator's token/),
  );
  expect(await deny(digest.slice(0, 11), env)).toMatchObject(failure(2, /first 12 characters/));
  expect(await deny("0".repeat(12), env)).toMatchObject({
    ...failure(1, /has changed since it was shown/),
    stdout: expect.stringContaining(digest),
  });
  expect(await it.stateOf(runId)).toBe("waiting");
});

test("a caller's text puts no control character and no row of its own on the terminal", async () => {
  const it = await running();
  const purpose = "tea\u001b[2K\r\u009b1A\u202e\ndigest    0";
  const clerk = await it.operator("clerk");
  const { request } = (await clerk.approve(await claim(it, "80", purpose))).body;
  const env = { OPERATOR_TOKEN: clerk.token };
  const list = await it.run(["approvals"], env);
  const json = await it.run(["approvals", "--json"], env);
  const refused = await it.run(["approve", request.runId, "--digest", request.digest], env);
  expect(list.stdout).toMatch(
    /^request +Pay \$80\.00 for tea\\u001b.*^age +\d.*^deadline +\S+, in 1 d 23 h$/ms,
  );
  expect(list.stdout.match(/^digest.*/gm)).toEqual([`digest    ${request.digest}`]);
  expect(JSON.parse(json.stdout).approvals).toEqual([request]);
  expect(refused).toMatchObject(failure(1, /clerk has approved tea/));
  for (const { stdout, stderr } of [list, json, refused]) expect(stdout + stderr).not.toMatch(/(?!\n)\p{C}/u);
});

test.each([
  ["yes", false, "denied"],
  ["", false, "waiting"],
  ["yes", true, "waiting"],
])(
  "on a terminal, the answer %j, with the request changed meanwhile: %s, leaves it %s",
  async (answer, changes, state) => {
    const it = await running();
    const call = await (await it.ring()).enter({ CLAIM: { cents: "80", purpose: "a taxi" } });
    const [keyboard, screen] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true }));
    vi.stubEnv("PORT", it.PORT);
    vi.stubEnv("OPERATOR_TOKEN", (await it.operator("clerk")).token);
    vi.spyOn(process, "stdin", "get").mockReturnValue(keyboard);
    vi.spyOn(process, "stdout", "get").mockReturnValue(screen);
    vi.spyOn(console, "log").mockImplementation((text) => screen.write(text));
    onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
    let printed = "";
    screen.on("data", (text) => {
      printed += text;
    });

    const outcome = decide("deny", call.run.id, {}).then(
      () => "denied",
      () => "waiting",
    );
    await vi.waitUntil(() => printed.includes("Do you deny this request?"), 20_000);
    expect(printed).toContain("Pay $80.00 for a taxi");
    if (changes) await call.act("AMEND", { cents: "8" });
    keyboard.write(`${answer}\n`);
    expect([await outcome, await it.stateOf(call.run.id)]).toEqual([state, state]);
  },
);

test("with no server, a shipped flow's request is approved and paid before the command ends", async () => {
  const it = await unserved(refund);
  const call = await (await it.ring()).enter({
    SUBMIT_ORDER: { orderId: "2345" },
    SUBMIT_ZIP: { zip: "94107" },
    CLASSIFY: { reason: "damaged" },
  });
  await call.hangUp();
  await it.close();
  const env = { OPERATOR_TOKEN: (await it.run(["operators", "add", "clerk"])).stdout.trim() };
  const [{ runId, digest }] = JSON.parse((await it.run(["approvals", "--json"])).stdout).approvals;
  expect(await it.run(["approve", runId, "--digest", digest], env)).toMatchObject({ code: 0, stderr: "" });
  expect(await it.db.query("select cents, approved_by from refund_payouts")).toEqual([
    { cents: 12000, approved_by: "clerk" },
  ]);
  expect(await it.stateOf(runId)).toBe("paid");
});

test("with no server, any other flow is asked for, and given by its path", async () => {
  const it = await unserved(expenses);
  const { runId, digest } = await claim(it);
  const env = { OPERATOR_TOKEN: (await it.operator("clerk")).token };
  await it.close();
  const args = ["deny", runId, "--digest", digest, "--json"];
  expect(await it.run(args, env)).toMatchObject(failure(1, /--flow PATH/));
  const { stdout } = await it.run([...args, "--flow", join(import.meta.dirname, "expenses.ts")], env);
  expect(JSON.parse(stdout)).toMatchObject({ decision: "denied", state: "denied", repeated: false });
});

test("the start of a run's id will do, for an operator who may not list runs", async () => {
  const it = await running();
  const { runId, digest } = await claim(it);
  const env = { OPERATOR_TOKEN: (await it.operator("clerk")).token };
  const deny = (id) => it.run(["deny", id, "--digest", digest], env);
  expect(await deny("0".repeat(20))).toMatchObject(failure(2, /No request that waits for you/));
  expect((await deny(runId.slice(0, 8).toUpperCase())).code).toBe(0);
  expect(await it.stateOf(runId)).toBe("denied");
});
