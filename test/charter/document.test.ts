import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProcedure } from "../../src/cli/charter-document.ts";
import { scratchFolder } from "../support/scratch.ts";

const TEXT = "“Café” hours\n\n1. Ask for €5.";

function read(bytes) {
  const file = join(scratchFolder(), "procedure.md");
  writeFileSync(file, bytes);
  return readProcedure(file);
}

test.each([
  ["a byte order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}\r\n`],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["a page break, and separate accents", TEXT.replace("\n", "\f").normalize("NFD")],
])("a procedure reads the same with %s", async (_, bytes) => {
  expect(await read(bytes)).toBe(TEXT);
});

test.each([
  ["%PDF-1.7\n", /It is a PDF\. Save it as plain text/],
  ["PK\x03\x04word/", /It is a Word file/],
  [Buffer.from("d0cf11e0a1b11ae1", "hex"), /It is a Word file/],
  ["{\\rtf1 Ask}", /It is rich text/],
  ["\ufeff \r\n", /It is empty/],
  [Buffer.from("Ask.\nCaf\xe9 hours", "latin1"), /Line 2 is not readable text\. Save the file as UTF-8/],
  ["a".repeat(50_001), /longer than 50,000 characters/],
])("file %# is refused with its cause", async (bytes, cause) => {
  await expect(read(bytes)).rejects.toThrow(cause);
});

test("a missing file and a folder are told apart", async () => {
  await expect(readProcedure(join(scratchFolder(), "none.md"))).rejects.toThrow("There is no such file.");
  await expect(readProcedure(scratchFolder())).rejects.toThrow("It is a folder.");
});
