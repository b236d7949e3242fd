import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { withoutValues } from "../../src/runtime/redact.ts";
import { serverLog } from "../../src/server/monitoring/server-log.ts";
import { node } from "../approvals/node.ts";
import { capturedLog } from "../support/live-run.ts";
import { PUBLIC_URL } from "../support/rig.ts";
import { desk } from "./desk.ts";

function written(write) {
  const { log, lines } = capturedLog();
  write(serverLog("debug", log));
  return lines.map((line) => JSON.parse(line));
}

test.each([
  [{}, "The disk is full."],
  [{ PUBLIC_URL }, "set LOG_FLOW_ERRORS=on"],
  [{ PUBLIC_URL, LOG_FLOW_ERRORS: "on" }, "The disk is full."],
  [{ LOG_FLOW_ERRORS: "off" }, "set LOG_FLOW_ERRORS=on"],
])("with %j, an effect's error is logged as %j, and journalled whole", async (env, text) => {
  const it = await node(desk, { env });
  const { run } = await (await it.ring()).enter({ NEXT: {}, SAVE: {} });
  const { error, runId, seq } = JSON.parse(it.logged.find((line) => line.includes("An effect threw.")));
  expect([error, runId]).toEqual([expect.stringContaining(text), run.id]);
  expect((await it.runtime.store.journal(runId))[seq - 1].input.outcome.error).toBe("The disk is full.");
});

test.each([
  ['invalid input syntax for type uuid: "Ms Plum"', "invalid input syntax for type uuid: [value]"],
  ['value "99999999999" is out of range for type integer', "value [value] is out of range for type integer"],
  [`Unexpected token 'M', "Ms Plum" is not valid JSON`, "Unexpected token [value] is not valid JSON"],
  [
    "Error 21211: +12025550177 is no number, nor 2025550177.",
    "Error 21211: [value] is no number, nor [value].",
  ],
  ["It took more than 3600000 ms.", "It took more than 3600000 ms."],
])("the error %j is logged as %j", (error, expected) => {
  expect(written((log) => log.error({ error }, ""))).toMatchObject([{ error: expected }]);
});

test("of an error that nothing expected, only the kind, the code and the place are logged", () => {
  const err = Object.assign(new TypeError("Ms Plum\n    at plum.ts:1:1"), {
    code: "E_BAD",
    detail: "Ms Plum",
  });
  const [line] = written((log) => log.error({ err }, ""));
  expect(line).toMatchObject({ error: "TypeError", code: "E_BAD" });
  expect(line.stack[0]).toContain("logs.test.ts");
  expect(JSON.stringify(line)).not.toMatch(/plum/i);
});

test("a known value is cut in any case, and as JSON or a URL writes it", () => {
  const name = 'Ann "Plum" (Ms)';
  const text = [name.toUpperCase(), JSON.stringify(name), encodeURIComponent(name)].join(" ");
  expect(withoutValues(text, { name })).toBe('[value] "[value]" [value]');
});

test("a line that belongs to no turn is correlated by its run, or else by its call", () => {
  const lines = written((log) => {
    const ofCall = log.child({ callId: "call" });
    for (const fields of [{ runId: "run", correlationId: "turn" }, { runId: "run" }, {}])
      ofCall.info(fields, "");
    log.info({}, "");
  });
  expect(lines.map(({ correlationId }) => correlationId)).toEqual(["turn", "run", "call", undefined]);
});

test.each([false, true])("what Node would print is logged as JSON, with an error's text: %s", (withText) => {
  const url = (path) => JSON.stringify(new URL(`../../src/${path}`, import.meta.url).href);
  const script = `
    import { logProcessEvents } from ${url("cli/process-log.ts")};
    import { serverLog } from ${url("server/monitoring/server-log.ts")};
    logProcessEvents(serverLog("info"), ${withText});
    process.emitWarning("Take care.");
    Promise.reject(new RangeError("Ms Plum"));
    setImmediate(() => { throw new TypeError("Ms Plum"); });`;
  const options = { encoding: "utf8", env: {}, timeout: 30_000 };
  const { status, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
  const lines = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const text = withText ? "Ms Plum" : undefined;
  expect(lines.map(({ error, thrown }) => [error, thrown?.error])).toEqual([
    ["Take care.", undefined],
    [text, "RangeError"],
    [text, "TypeError"],
  ]);
  expect([status, stderr.includes("Plum")]).toEqual([1, withText]);
});
