import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readFlow } from "ringfence/testing";
import { afterAll, describe, expect, test, vi } from "vitest";
import { parse as parseYaml } from "yaml";
import { checkFlow } from "../../src/check/check.ts";
import { readEnvFile } from "../../src/cli/environment.ts";
import { scratchFolder } from "../support/scratch.ts";
import { blocksOf, HOW_TO_MARK, kindOf, PAGES, textAt } from "./manual.ts";
import { isExcerpt, unprinted } from "./matching.ts";
import { checkSettings, parseShell } from "./parse-shell.ts";
import { openTerminal } from "./run-shell.ts";
import { filesOf, newWorkspace, typeErrors, writeFiles } from "./workspace.ts";

vi.setConfig({ testTimeout: 180_000 });

const root = newWorkspace();
afterAll(() => rmSync(root, { recursive: true }));

const DATA_FLOW = /(^|\/)flow\.(ya?ml|json)$/;
const namesIn = (page) => [
  ...new Set(blocksOf(page, "file", "fragment").map(({ marks }) => marks.file ?? marks.in)),
];
const expectSound = async (flow) => expect((await checkFlow(flow, { detours: 1 })).findings).toEqual([]);

test("every block is accounted for", () => {
  const unaccounted = PAGES.flatMap((page) => page.blocks).filter((block) => !kindOf(block));
  expect(
    unaccounted.map(({ place }) => place),
    HOW_TO_MARK,
  ).toEqual([]);
});

test("the TypeScript compiles", () => {
  const files = PAGES.flatMap((page) => namesIn(page).map((name) => `${page.name}/${name}`));
  expect(
    typeErrors(
      root,
      files.filter((file) => file.endsWith(".ts")),
    ),
  ).toEqual([]);
});

async function testFiles(page, folder, files) {
  for (const name of files.keys()) if (name.endsWith(".test.ts")) await import(join(folder, name));

  for (const name of namesIn(page).filter((it) => !it.endsWith(".test.ts"))) {
    const path = join(folder, name);
    if (name.endsWith(".ts")) {
      test(`${name} runs, and any flow in it is sound`, async () => {
        const exported = Object.values(await import(path));
        for (const flow of exported.filter((it) => it?.kind === "ringfence.flow")) await expectSound(flow);
      });
    } else if (DATA_FLOW.test(name)) {
      test(`${name} is sound`, async () => {
        const registry = name.replace(DATA_FLOW, "$1registry.ts");
        const parts = files.has(registry) ? (await import(join(folder, registry))).default : {};
        await expectSound(readFlow(path, parts));
      });
    } else {
      test(`${name} is read by a test or a command`, () => {
        const tests = [...files].filter(([file]) => file.endsWith(".test.ts")).map(([, text]) => text);
        expect([...tests, ...blocksOf(page, "run").map(({ code }) => code)].join("\n")).toContain(name);
      });
    }
  }
}

async function runCommands(page, folder, files) {
  const run = await openTerminal(folder);
  if (files.has("setup.sh")) {
    const { code, printed } = await run(files.get("setup.sh"));
    expect(code, printed).toBe(0);
  }
  let last = { printed: "" };
  for (const { place, marks, code } of blocksOf(page, "run", "output")) {
    if (marks.run) {
      last = await run(code, marks.serve);
      expect(last.code, `${place} printed:\n${last.printed}\n`).toBe(Number(marks.exit ?? 0));
    } else {
      const { printed } = marks.of ? await run(files.get(marks.of)) : last;
      expect(unprinted(code, printed), `${place} differs from:\n${printed}\n`).toBeUndefined();
    }
  }
}

const checked = PAGES.filter((page) =>
  page.blocks.some((block) => ![undefined, "figure", "skipped"].includes(kindOf(block))),
);

describe.each(checked.map((page) => [page.path, page]))("%s", async (_, page) => {
  const files = filesOf(page);
  const folder = writeFiles(join(root, page.name), files);
  await testFiles(page, folder, files);

  for (const { place, marks, code } of blocksOf(page, "excerpt"))
    test(`${place} is from ${marks.from}`, () => expect(isExcerpt(code, textAt(marks.from))).toBe(true));

  for (const { place, code } of blocksOf(page, "parsed", "run"))
    test(`${place} parses`, () => expect(() => parseShell(code)).not.toThrow());

  for (const { place, language, code } of blocksOf(page, "data"))
    test(`${place} parses`, () =>
      expect(() => (language === "json" ? JSON.parse : parseYaml)(code)).not.toThrow());

  const settings = blocksOf(page, "settings");
  if (settings.length > 0) {
    test("its settings are valid together", () => {
      const path = join(scratchFolder(), ".env");
      writeFileSync(path, settings.map(({ code }) => code).join("\n"));
      expect(() => checkSettings(readEnvFile(path))).not.toThrow();
    });
  }

  if (blocksOf(page, "run", "output").length > 0)
    test("its commands run, and print what it shows", () => runCommands(page, folder, files));
});
