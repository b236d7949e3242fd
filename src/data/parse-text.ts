import { Composer, type CST, Lexer, LineCounter, type ParsedNode, Parser, type YAMLError } from "yaml";
import { FlowError } from "../core/errors.ts";
import { decodeText, unreadableAt } from "./decode.ts";
import { MAX_DEFINITION_BYTES, MAX_NESTING, MAX_VALUES } from "./limits.ts";

export interface Syntax {
  root: ParsedNode;
  /** Gives `file:line:column`. */
  placeAt(offset: number): string;
}

export const TOO_LARGE = `It is larger than ${MAX_DEFINITION_BYTES / 1024} KiB, which is the limit.`;
export const TOO_DEEP = `It is nested more than ${MAX_NESTING} deep, which is the limit.`;
export const TOO_MANY = `It has more than ${MAX_VALUES} values, which is the limit.`;
export const NOT_TEXT = "This is not readable text. Save the file as UTF-8, without control characters.";

const QUOTE_IT = "If it is a text or an expression, put all of it in quotes.";

const YAML_CAUSES: Partial<Record<YAMLError["code"], string>> = {
  TAG_RESOLVE_FAILED: `A value that starts with ! is a tag in YAML. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `A colon and a space begin a map here. ${QUOTE_IT} If not, check the indentation.`,
  MULTILINE_IMPLICIT_KEY: 'This line is not "key: value". Mend it or remove it, and check its indentation.',
  UNEXPECTED_TOKEN: `This cannot follow what is before it. ${QUOTE_IT} If not, check brackets and indentation.`,
};

const NOT_JSON = "This is not JSON, which has texts and keys in double quotes, and no comments.";

/** The parser's own messages are in YAML's terms. */
function jsonCause({ code, message }: YAMLError): string {
  const [, closer] = /end with a (.)$/.exec(message) ?? [];
  if (closer) return `A closing ${closer} is missing.`;
  if (code === "MISSING_CHAR") return `${message.replace(/flow (map|sequence) /, "")}.`;
  if (code === "BAD_DQ_ESCAPE") return `${message}. Write a backslash as \\\\.`;
  return code === "UNEXPECTED_TOKEN"
    ? "This cannot follow what is before it. Check commas and brackets."
    : NOT_JSON;
}

function causeOf(error: YAMLError, isJson: boolean): string {
  return isJson ? jsonCause(error) : (YAML_CAUSES[error.code] ?? `${error.message}.`);
}

/** The composer recurses, so the limits are applied before it sees anything. */
function tokensOf(text: string, refuse: (offset: number, cause: string) => never): CST.Token[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let pieces = 0;
  for (const piece of new Lexer().lex(text)) {
    tokens.push(...parser.next(piece));
    // The parser's stack also holds the document, and the scalar in hand.
    if (parser.stack.length > MAX_NESTING + 2) refuse(parser.offset, TOO_DEEP);
    if ((piece === "," || piece === "-") && ++pieces > MAX_VALUES) refuse(parser.offset, TOO_MANY);
    // What follows a stray token is as a rule more of them, and each is costly to report.
    if (tokens.at(-1)?.type === "error") break;
  }
  return [...tokens, ...parser.end()];
}

/** JSON is read by the YAML parser too, which unlike `JSON.parse` keeps places and repeated keys. */
export function parseText(source: Uint8Array | string, file: string): Syntax {
  const text = source.length > MAX_DEFINITION_BYTES ? undefined : decodeText(source);
  if (text === undefined) throw new FlowError(`${file}: ${TOO_LARGE}`);
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  const placeAt = (offset: number): string => {
    const { line, col } = lines.linePos(offset);
    return `${file}:${line}:${col}`;
  };
  const refuse = (offset: number, cause: string): never => {
    throw new FlowError(`${placeAt(offset)}: ${cause}`);
  };

  if (unreadableAt(text) >= 0) refuse(unreadableAt(text), NOT_TEXT);
  const isJson = /\.json$/i.test(file);
  // What is pasted from a web page often has non-breaking spaces, which to YAML are letters.
  const spaced = text.replaceAll("\u00a0", " ");
  const composer = new Composer({
    schema: isJson ? "json" : "core",
    uniqueKeys: false,
    resolveKnownTags: false,
  });
  const [document, second] = composer.compose(tokensOf(spaced, refuse), true, text.length);
  const [error] = [...(document?.errors ?? []), ...(document?.warnings ?? [])];
  if (error) refuse(error.pos[0], causeOf(error, isJson));
  if (second) refuse(second.range[0], "A second document begins here. A file holds one flow.");
  return { root: document?.contents ?? refuse(0, "It is empty."), placeAt };
}
