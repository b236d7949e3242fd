import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { MAX_PROCEDURE_CHARS } from "../agents/charter/limits.ts";
import { messageOf } from "../core/errors.ts";
import { decodeText, unreadableAt } from "../data/decode.ts";
import { UsageError } from "./usage-error.ts";

/** No character takes more than three bytes for each of its units, and a line's ending at most four. */
const MAX_BYTES = 4 * MAX_PROCEDURE_CHARS + 4;

/** By how they start, as Latin-1. */
const OTHER_FORMATS: [RegExp, string][] = [
  [/^%PDF-/, "a PDF"],
  [/^PK\p{Cc}{2}/u, "a Word file, or another kind of zip archive"],
  [/^\xd0\xcf.\xe0/s, "a Word file"],
  [/^\{\\rtf/, "rich text"],
];

const CAUSES: Record<string, string> = { ENOENT: "There is no such file.", EISDIR: "It is a folder." };

export async function readProcedure(path: string): Promise<string> {
  const refuse = (why: string): never => {
    throw new UsageError(`${path} cannot be used. ${why}`);
  };
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error: unknown) =>
    refuse(CAUSES[Object(error).code] ?? messageOf(error)),
  );
  const [, format] = OTHER_FORMATS.find(([start]) => start.test(bytes.toString("latin1", 0, 8))) ?? [];
  if (format) refuse(`It is ${format}. Save it as plain text or Markdown.`);
  // Word processors mark page and line breaks so, and DOS the end of a file.
  const text = decodeText(bytes)
    .replace(/[\f\v]/g, "\n")
    .replaceAll("\x1a", "")
    .normalize("NFC");
  if (bytes.length > MAX_BYTES || text.length > MAX_PROCEDURE_CHARS)
    refuse(
      `It is longer than ${MAX_PROCEDURE_CHARS.toLocaleString("en-US")} characters, which is the limit.`,
    );
  const at = unreadableAt(text);
  if (at >= 0)
    refuse(
      `Line ${text.slice(0, at).split("\n").length} is not readable text. Save the file as UTF-8, without control characters.`,
    );
  return text.trim() || refuse("It is empty.");
}
