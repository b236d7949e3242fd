import { readFileSync } from "node:fs";
import { flowOf, readDefinition } from "../../src/data/index.ts";
import registry from "./renewal/registry.ts";

export const textAt = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

export const RENEWAL = textAt("test/data/renewal/flow.yaml");
export const SURVEY = textAt("machines/survey/flow.yaml");

export const flowIn = (source, file = "flow.yaml", code = registry) =>
  flowOf(readDefinition(source, file), code);

export function changed(source, from, to) {
  if (!source.includes(from)) throw new Error(`The source has no ${from}`);
  return source.replace(from, () => to);
}

export function errorOf(source, file) {
  try {
    flowIn(source, file);
  } catch (error) {
    return error;
  }
  throw new Error("It was accepted.");
}

const utf16 = (text) => Buffer.from(text, "utf16le");

/** How editors and shells save a text. */
export const SAVINGS = [
  ["with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["with CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["with CR", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
  ["as UTF-16 LE", (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
  ["as UTF-16 BE", (text) => utf16(`\ufeff${text}`).swap16()],
  ["as UTF-16 LE with no BOM", utf16],
  ["as UTF-16 BE with no BOM", (text) => utf16(text).swap16()],
  ["with trailing spaces", (text) => Buffer.from(text.replaceAll("\n", " \t\n"))],
  ["with blank lines around it", (text) => Buffer.from(`\n\n${text}\n\n`)],
  ["with no last line ending", (text) => Buffer.from(text.trimEnd())],
];
