import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { IMPORT_LIMIT_MS, tryImport } from "../../src/cli/import-trial.ts";
import { watchesByDefault } from "../../src/cli/watch-flows.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { pageCall } from "../catalog/page.ts";
import { poll } from "../publishing/documents.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";
import { serving } from "./serving.ts";

vi.setConfig({ testTimeout: 240_000 });

const flow = (name = "shop", target = "over") => `import { defineFlow } from "ringfence";
import { title } from "./words.ts";
export default defineFlow({
  name: "${name}", title, actions: { GO: { key: "1" } },
  machine: { initial: "asking", states: { asking: { meta: { say: title }, on: { GO: "${target}" } }, over: {} } },
});`;
const titled = (title) => `export const title: string = "${title}";`;

test("an edit reaches the next call, and a faulty one is placed, printed and survived", async () => {
  const files = {
    "flow.ts": flow(),
    "words.ts": titled("One"),
    "poll/flow.json": JSON.stringify(poll()),
    "poll/registry.ts": "export default {};",
    "node_modules/kit/flow.json": JSON.stringify(poll("Kit?", { name: "kit" })),
  };
  const args = ["flow.ts", "page=./poll", "page=node_modules/kit", "--watch"];
  const it = await serving(files, args, { DATABASE_URL: await newPostgresUrl() });
  expect(it.output.stdout).toContain(
    "serving shop, with poll version 1 and kit version 1 in the console only.",
  );
  expect((await it.flows()).map(({ watch }) => watch)).toEqual([
    { file: "flow.ts", reloadedAt: null, problem: null },
    { file: "poll/flow.json", reloadedAt: null, problem: null },
    null,
  ]);
  const good = (title) => ({ title, watch: { problem: null, reloadedAt: expect.any(String) } });
  const bad = (title, problem) => ({ title, watch: { problem: expect.stringMatching(problem) } });

  expect(await it.save("words.ts", titled("Two"))).toMatchObject(good("Two"));
  await (await pageCall(it)).hears("Two");
  for (const [text, problem] of [
    ["\nexport const title = ;", /^flow\.ts does not load\..*\n {2}at \S+\/words\.ts:2/s],
    ["\n\nexport enum title {}", /enum.*\n {2}at \S+\/words\.ts:3/s],
    [`${titled("No")} process.exit(0);`, /Its top level ends the process/],
    [`${titled("No")} await new Promise(() => {});`, /Its top level never finishes/],
    [
      'import it from "./new/it.cjs"; export const title = it;',
      /Cannot find module '\S+it\.cjs' imported from \S+words\.ts\n/,
    ],
  ])
    expect(await it.save("words.ts", text)).toMatchObject(bad("Two", problem));
  for (const title of ["Three", "Four"])
    expect(await it.save("new/it.cjs", `module.exports = "${title}";`)).toMatchObject(good(title));

  expect(await it.after(() => rmSync(join(it.cwd, "flow.ts")))).toMatchObject(bad("Four", /Cannot find/));
  expect(await it.save("flow.ts", flow("shop", "lost"))).toMatchObject(bad("Four", /lost.*\/flow\.ts:3/s));
  expect(await it.save("flow.ts", flow())).toMatchObject(good("Four"));
  expect(it.output.stderr).toContain(
    "shop was not reloaded, and calls get it as it was. flow.ts does not load.",
  );

  const { watch } = await it.save("poll/registry.ts", "export default { effects: {} };", 1);
  expect(watch.problem).toBe("The registry poll/registry.ts has changed. Restart to load it.");
});

test("a top level that never returns is stopped at its deadline, with its files known", async () => {
  const [clock, file] = [new FakeClock(), join(scratchFolder(), "flow.ts")];
  writeFileSync(file, "for (;;);");
  const reached = vi.fn();
  const trial = tryImport(file, { shownAs: "flow.ts", clock, signal: new AbortController().signal, reached });
  const refused = expect(trial).rejects.toThrow("flow.ts does not load. Its top level took more than 20 s.");
  await vi.waitUntil(() => reached.mock.calls.length > 0, 60_000);
  await clock.advance(IMPORT_LIMIT_MS);
  await refused;
});

test.each([
  [{}, true],
  [{ OPENAI_API_KEY: "key" }, true],
  [{ DATABASE_URL: "postgres://127.0.0.1/db" }, false],
  [{ PUBLIC_URL: "https://a.example", TWILIO_ACCOUNT_SID: "AC1", TWILIO_AUTH_TOKEN: "token" }, false],
  [{ PUBLIC_URL: "https://a.example", TELNYX_API_KEY: "key", TELNYX_PUBLIC_KEY: "A".repeat(43) }, false],
])("with the settings %j, watching by default is %s", (environment, watches) => {
  expect(watchesByDefault(readSettings(environment))).toBe(watches);
});
