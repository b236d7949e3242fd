import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { kindOf, PAGES, pageOf } from "./manual.ts";
import { isExcerpt, unprinted } from "./matching.ts";
import { parseShell } from "./parse-shell.ts";
import { brokenLinks, missingFiles, unknownNames } from "./references.ts";
import { openTerminal } from "./run-shell.ts";
import { filesOf, newWorkspace, typeErrors, writeFiles } from "./workspace.ts";

const fenced = (fence, code = "x") => `\`\`\`${fence}\n${code}\n\`\`\``;

test.each([
  fenced(""),
  fenced("ts"),
  fenced("python"),
  fenced("sh rnu"),
  fenced("ts file"),
  fenced("text skip"),
  fenced('text skip=" "'),
  fenced("text skip=needs quotes"),
  "    indented",
  "- a\n\n  ~~~ts\n  x\n  ~~~",
])("%j is a block that is not accounted for", (text) =>
  expect(pageOf("docs/new.md", text).blocks.map(kindOf)).toEqual([undefined]),
);

test("a block is skipped with its reason", () => {
  const [block] = pageOf("docs/new.md", fenced('promql skip="It needs Prometheus"')).blocks;
  expect([kindOf(block), block.marks.skip]).toEqual(["skipped", "It needs Prometheus"]);
});

test.each([
  ["ringfence srve bank", /unknown command/],
  ["scripts/ringfence call bank --sya yes", /unknown option/],
  ["npx ringfence call bnak", /No flow is shipped/],
  ["export OPERATOR_TOKEN=$(ringfence operators add)", /missing required argument/],
  ["printf x | ringfence runs \\\n  --since yesterday", /is not a time/],
  ["MAX_CALS=1 ringfence serve bank", /has no MAX_CALS/],
  ["PORT=x ringfence serve bank", /PORT must be/],
  ["curl localhost:3000/api/rnus", /no route GET/],
  ["curl localhost:3000/api/runs --json '{}'", /no route POST/],
  ["scripts/chaos --kill 5", /has no --kill/],
  ["node scripts/none.ts", /There is no/],
  ["rnigfence check bank", /no known command/],
  ["ringfence call bank --say 'yes", /unexpected EOF/],
])("%j does not parse", (script, cause) => expect(() => parseShell(script)).toThrow(cause));

test("a command that fails in the middle of a block fails the block", async () => {
  const run = await openTerminal(scratchFolder());
  expect(await run("ringfence check ./none.ts | cat\ntrue")).toMatchObject({ code: 2 });
});

test("a misspelt state in a fragment does not compile", () => {
  const { path, text } = PAGES.find(({ name }) => name === "consent");
  const root = newWorkspace();
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(join(root, "consent"), filesOf(pageOf(path, text.replace('"transferring"', '"transfering"'))));
  expect(typeErrors(root, ["consent/flow.ts"]).join()).toMatch(/^consent\/flow\.ts.*transfering/s);
});

test("a fragment needs a place, and a place a fragment", () => {
  expect(() => filesOf(pageOf("docs/new.md", fenced("ts in=flow.ts")))).toThrow("no // EXAMPLE line left");
  expect(() => filesOf(pageOf("docs/consent.md", ""))).toThrow("unfilled");
});

test("an excerpt may skip lines only where it says so", () => {
  const excerpts = ["  b\n  c", "a\n// ...\nc", "a\nc", "c\n// ...\na", "d", ""];
  expect(excerpts.map((it) => isExcerpt(it, "a\nb\nc"))).toEqual([true, true, false, false, false, false]);
});

test("shown output must have been printed, and in that order", () => {
  const printed = "run 985e8878 at 06:17:20\npaid $40.00 to you\ndone";
  expect(unprinted("run acd4e235 at 19:00:00\npaid … you", printed)).toBeUndefined();
  expect(unprinted("paid $41.00 to you", printed)).toBe("paid $41.00 to you");
  expect(unprinted("done\npaid …", printed)).toBe("paid …");
});

test("a link to no page or heading, and the name of no file, are found", () => {
  const page = pageOf("docs/new.md", "[a](none.md) [b](flows.md#none) [c](flows.md#secrets) `src/none.ts`");
  expect(brokenLinks(page, PAGES)).toEqual(["none.md", "flows.md#none"]);
  expect(missingFiles(page)).toEqual(["src/none.ts"]);
});

test("a setting, command or flag that does not exist is found in prose", () => {
  const wrong = ["MAX_CALS", "--sya", "ringfence srve", "ringfence check --say"];
  const right = ["MAX_CALLS=5", "--say TEXT", "npx ringfence serve <flow>", "ringfence runs erase --yes"];
  const page = pageOf("docs/new.md", [...right, ...wrong].map((span) => `\`${span}\``).join(" "));
  expect(unknownNames(page)).toEqual(wrong);
});
