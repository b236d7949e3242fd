import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import GithubSlugger from "github-slugger";
import { fromMarkdown } from "mdast-util-from-markdown";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

export const textAt = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");

const within = (node) => [node, ...(node.children ?? []).flatMap(within)];
const wordsOf = (node) => node.value ?? (node.children ?? []).map(wordsOf).join("");

/** `marks` are the words after the fence's language: `run exit=1` gives `{ run: true, exit: "1" }`. */
function blockOf(path, { lang, meta, value, position }) {
  const words = [...(meta ?? "").matchAll(/([^\s=]+)(?:="([^"]*)"|=(\S*))?/g)];
  const marks = Object.fromEntries(words.map(([, name, quoted, bare]) => [name, quoted ?? bare ?? true]));
  return { place: `${path}:${position.start.line}`, language: lang ?? "", marks, code: value };
}

export function pageOf(path, text) {
  const nodes = within(fromMarkdown(text));
  const all = (...types) => nodes.filter(({ type }) => types.includes(type));
  const slugger = new GithubSlugger();
  return {
    path,
    name: basename(path, ".md"),
    text,
    anchors: all("heading").map((heading) => slugger.slug(wordsOf(heading))),
    links: all("link", "image", "definition").map(({ url }) => url),
    spans: all("inlineCode").map(({ value }) => value),
    blocks: all("code").map((node) => blockOf(path, node)),
  };
}

const docs = readdirSync(join(PACKAGE_ROOT, "docs"), { recursive: true }).filter((it) => it.endsWith(".md"));

export const PAGES = ["README.md", ...docs.map((file) => `docs/${file}`)].map((path) =>
  pageOf(path, textAt(path)),
);

/** By kind of block, the fences that ask for it. docs/contributing.md says what is done with each. */
const FENCES = {
  file: /^(ts|ya?ml|json|sql|text) file$/,
  fragment: /^ts in$/,
  excerpt: /^\w+ from$/,
  parsed: /^sh$/,
  run: /^sh run( exit)?( serve)?$/,
  output: /^text output( of)?$/,
  settings: /^dotenv$/,
  data: /^(json|ya?ml)$/,
  figure: /^text figure$/,
  skipped: /^\w+ skip$/,
};

/** The marks that mean nothing without a value. */
const VALUED = ["file", "in", "from", "exit", "serve", "of", "skip"];

export const HOW_TO_MARK = `Say after the opening fence how each of these blocks is checked:
  sh                   its commands, flags and settings exist, but it is not run
  sh run               it is also run
  text output          the last "sh run" block printed these lines
  ts file=NAME.ts      a whole file, which is type-checked and imported
  ts in=NAME.ts        a fragment, put into test/docs/pages/PAGE/NAME.ts
  LANGUAGE from=PATH   an excerpt of that file of the repository
  json, yaml, dotenv   it is parsed
  LANGUAGE skip="WHY"  it cannot be checked, for that reason
See docs/contributing.md#the-manuals-examples`;

export function kindOf({ language, marks }) {
  if (VALUED.some((name) => marks[name] === true || marks[name]?.trim() === "")) return undefined;
  const fence = [language, ...Object.keys(marks)].join(" ");
  return Object.keys(FENCES).find((kind) => FENCES[kind].test(fence));
}

export const blocksOf = (page, ...kinds) => page.blocks.filter((block) => kinds.includes(kindOf(block)));
