import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { SETTING_NAMES } from "../../src/server/settings.ts";
import { PAGES } from "./manual.ts";
import { commandsIn } from "./parse-shell.ts";
import { brokenLinks, missingFiles, SOURCES, unknownNames } from "./references.ts";

const named = (name) => PAGES.find((page) => page.name === name);
const inEachPage = (find) => PAGES.flatMap((page) => find(page).map((it) => `${page.path}: ${it}`));

test("every relative link and anchor resolves", () => {
  expect(inEachPage((page) => brokenLinks(page, PAGES))).toEqual([]);
});

test("every file of the repository that a page names is there", () => {
  expect(inEachPage(missingFiles)).toEqual([]);
});

test("every setting, command and flag that a page names exists", () => {
  const mend =
    "Correct it or, if another program reads it, add it to NOT_IN_SOURCES in test/docs/references.ts";
  expect(inEachPage(unknownNames), mend).toEqual([]);
});

test("every page that the code cites is there", () => {
  const links = SOURCES.flatMap((text) => text.match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  expect(links).toContain("docs/settings.md");
  expect(brokenLinks({ path: "README.md", links }, PAGES)).toEqual([]);
});

test("the README's table has every page", () => {
  const [, table] = named("README").text.split("## Manual");
  const unlisted = PAGES.filter(({ path }) => path !== "README.md" && !table.includes(`](${path})`));
  expect(
    unlisted.map(({ path }) => path),
    "Add a row under Manual in README.md",
  ).toEqual([]);
});

test("every setting is described", () => {
  expect(SETTING_NAMES.filter((name) => !named("settings").spans.includes(name))).toEqual([]);
});

test("every command is in the table of commands", () => {
  const names = createProgram().commands.map((command) => command.name());
  expect(names.filter((name) => !named("commands-and-routes").spans.includes(name))).toEqual([]);
});

test("every subcommand and flag is described on a page that names its command", () => {
  const undescribed = createProgram().commands.flatMap((top) => {
    const naming = new RegExp(`(ringfence |\`)${top.name()}\\b`);
    const words = PAGES.filter(({ text }) => naming.test(text)).flatMap(({ spans }) =>
      spans.flatMap((span) => span.match(/[\w-]+/g) ?? []),
    );
    return commandsIn(top)
      .flatMap((command) => [command.name(), ...command.options.map(({ long }) => long)])
      .filter((word) => word !== top.name() && !words.includes(word))
      .map((word) => `${top.name()} ${word}`);
  });
  expect(undescribed).toEqual([]);
});
