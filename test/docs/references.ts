import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import { createProgram } from "../../src/cli/program.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { textAt } from "./manual.ts";
import { commandsIn } from "./parse-shell.ts";

export const SOURCES = globSync(["{src,scripts,machines}/**/*.{ts,tsx,sh}", ".env.example", "compose.yaml"], {
  cwd: PACKAGE_ROOT,
}).map(textAt);

/** Names that a library reads, or that a form makes up. */
const NOT_IN_SOURCES = /^(OTEL_|NODE_|CHANGE_BOOK$)/;
const NAME = /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b/g;
const FLAG = /(?<=^| )--[a-z][a-z-]*/g;
const WORDS = new Set(SOURCES.flatMap((text) => text.match(/\w+|--[a-z-]+/g) ?? []));

/** The page's relative links that lead to no file, or to no heading of `pages`. */
export function brokenLinks(page, pages) {
  return page.links.filter((link) => {
    if (URL.canParse(link)) return false;
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page.path), file) : page.path;
    if (!anchor) return !existsSync(join(PACKAGE_ROOT, path));
    return !pages.find((it) => it.path === path)?.anchors.includes(anchor);
  });
}

/** The files of the repository that the page names in code spans, and that are not there. */
export function missingFiles(page) {
  return page.spans
    .flatMap((span) => span.split(" "))
    .filter((word) => /^(src|scripts|machines|schema|docs|test)\/[a-z\d/._-]+$/.test(word))
    .filter((path) => !existsSync(join(PACKAGE_ROOT, path)));
}

function isCommand(span) {
  const [, name] = span.split(" ");
  const command = createProgram().commands.find((it) => it.name() === name);
  if (!command) return !/^[a-z]/.test(name);
  const flags = commandsIn(command).flatMap(({ options }) => options.map(({ long }) => long));
  return (span.match(FLAG) ?? []).every((flag) => flags.includes(flag));
}

/** The settings, commands and flags that the page names in code spans, and that the product lacks. */
export function unknownNames(page) {
  const spans = page.spans.map((span) => span.replace(/^(npx |scripts\/)(?=ringfence )/, ""));
  const words = spans.flatMap((span) => [...(span.match(NAME) ?? []), ...(span.match(/^--[a-z-]+/) ?? [])]);
  return [
    ...words.filter((word) => !WORDS.has(word) && !NOT_IN_SOURCES.test(word)),
    ...spans.filter((span) => span.startsWith("ringfence ") && !isCommand(span)),
  ];
}
