import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { MODEL_PRICES, scripted } from "../agents/scripted-run.ts";
import { askedOf, kitchenScript } from "../flows/meal-service-script.ts";
import { ringfence, startCommand } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";

const ERRAND = fileURLToPath(new URL("errand.ts", import.meta.url));
const MEALS = ["run", "meal-service", "--input", "guests=12", "--input", "budget=40"];

const printed = ({ output }, pattern) =>
  vi.waitUntil(() => pattern.exec(output.stdout + output.stderr), 120_000);

test("after kill -9 the same command takes the run up at once, and asks no finished agent again", async () => {
  const model = await scripted(kitchenScript({ cooking: ["held"] }));
  const place = { cwd: scratchFolder(), env: { ...model.settings, MODEL_PRICES, PORT: "0" } };
  const first = startCommand(MEALS, place);
  await printed(first, /done +feedback/);
  const [, id] = await printed(first, /^run +(\S+)/);
  expect(first.output.stdout).toMatch(/child +buying\n(.*\n)*state +\[meal-purchase\] agreed\ndone +buying/);
  first.child.kill("SIGKILL");
  await first.finished;

  const second = startCommand(MEALS, place);
  await printed(second, /waits +until/);
  second.child.kill("SIGINT");
  const { code, stdout } = await second.finished;
  expect(stdout).toMatch(new RegExp(`^resumed +${id}.*--new\nretry +cooking was interrupted`));
  expect(stdout).toMatch(/cost +5 answers, 500 tokens in and 50 out, \$0.0015\npaused/);
  expect(code).toBe(130);
  expect(model.requests.map(askedOf).sort()).toEqual([
    "buying",
    "cooking",
    "cooking",
    "feedback",
    "recipe",
    "report",
  ]);
}, 240_000);

test("--steps pauses before the next agent is asked, a live process keeps its run, and --stop ends it", async () => {
  const model = await scripted(kitchenScript());
  const place = { env: { ...model.settings, PORT: "0", DATABASE_URL: await newPostgresUrl() } };
  const paused = await ringfence([...MEALS, "--steps", "3", "--json"], place);
  const { runId, ...summary } = JSON.parse(paused.stdout);
  expect([paused.code, summary]).toMatchObject([
    0,
    { status: "paused", state: "serving.buying", cost: { responses: 1 } },
  ]);
  expect(model.requests).toHaveLength(1);

  const holder = startCommand(["run", "meal-service", "--resume", runId.slice(0, 8)], place);
  await printed(holder, /waits +until/);
  expect(await ringfence(MEALS, place)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Another process is running ${runId}`),
  });
  holder.child.kill("SIGKILL");
  const stopped = await ringfence(["run", "meal-service", "--stop", runId], place);
  expect(stopped).toMatchObject({ code: 0, stdout: expect.stringMatching(/ended +It was stopped/) });
  expect(model.requests).toHaveLength(5);
}, 240_000);

test("with the embedded database, an approval is given by the commands that the run prints", async () => {
  const place = { cwd: scratchFolder(), env: { PORT: "0" } };
  const running = startCommand(["run", ERRAND, "--json"], place);
  const [, PORT, id] = await printed(running, /PORT=(\d+) OPERATOR_TOKEN=YOURS ringfence approve (\S+)/);
  const [, ADMIN_TOKEN, add] = await printed(running, /ADMIN_TOKEN=(\S+) ringfence (.*)\n/);
  const beside = (args, env) => ringfence([...args, "--json"], { ...place, env: { PORT, ...env } });
  const { token } = JSON.parse(
    (await beside(add.replace("NAME", "supervisor").split(" "), { ADMIN_TOKEN })).stdout,
  );
  const { digest } = JSON.parse((await beside(["approve", id], { OPERATOR_TOKEN: token })).stdout);
  await beside(["approve", id, "--digest", digest], { OPERATOR_TOKEN: token });

  const { code, stdout } = await running.finished;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    { status: "done", state: "done", output: { by: "supervisor" } },
  ]);
}, 240_000);

test.each([
  ["fails", "failed", /No luck/],
  ["parks", "parked", /is parked. It broke.*ringfence runs retry/],
  ["idles", "failed", /idles waits for GO, and no effect/],
])("a run that %s exits with 1", async (way, status, error) => {
  const flow = fileURLToPath(new URL("mishaps.ts", import.meta.url));
  const env = { PORT: "0", DATABASE_URL: await newPostgresUrl() };
  const { code, stdout } = await ringfence(["run", flow, "--input", `way=${way}`, "--json"], { env });
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { status, error: expect.stringMatching(error) }]);
});

test.each([
  [["run", "verify"], /verify needs a caller/],
  [["run", "meal-service", "--input", "guests=0"], /It needs the input budget/],
  [[...MEALS, "--input", "guest=1"], /no input "guest". It takes: guests, budget/],
  [MEALS, /Set AGENT_MODEL/],
  [["call", "meal-service"], /takes no calls.*ringfence run/],
  [["dial", "meal-service", "+15555550142"], /takes no calls/],
])("%s is unusable", async (args, message) => {
  expect(await ringfence(args, { env: { PORT: "0" } })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
