import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/environment.ts";
import { scratchFolder } from "../support/scratch.ts";
import { SAVINGS } from "./written.ts";

function read(content) {
  const path = join(scratchFolder(), ".env");
  writeFileSync(path, content);
  return readEnvFile(path);
}

const CLEAN = 'PORT=8080\n# A comment\nOPENAI_API_KEY=\nADMIN_TOKEN="a#b"\nDATA_DIR=données\n';
const MEANT = { PORT: "8080", OPENAI_API_KEY: "", ADMIN_TOKEN: "a#b", DATA_DIR: "données" };

test.each(SAVINGS)("it reads the same %s", (_, save) => {
  expect(read(save(CLEAN))).toEqual(MEANT);
});

test.each([
  "  PORT = 8080  ",
  "export PORT=8080",
  "EXPORT\tPORT\t=\t8080",
  "PORT='8080'",
  'PORT = "8080" # the "usual" one',
  "PORT=8080 # it's free",
  "\u00a0PORT\u00a0=\u00a08080\u00a0",
  "\n\ufeffPORT=8080",
  "PORT=1\nPORT=8080",
])("%j sets the port", (line) => {
  expect(read(`${line}\n`)).toEqual({ PORT: "8080" });
});

test("what belongs to other programs is read as Node reads it", () => {
  const text = [
    'PEM="-----BEGIN-----\nport of call\nAAAA==\n-----END-----"',
    "QUOTE=it's",
    'HALF="open',
    "not a setting",
    "ESCAPED=`a\\nb`",
    "my.name=a=b#c",
    "PORT=1",
  ].join("\n");
  expect(read(text)).toEqual({ ...parseEnv(text), PORT: "1" });
});

test("a comment in another encoding does no harm", () => {
  expect(read(Buffer.from("# clé\nPORT=1\n", "latin1"))).toEqual({ PORT: "1" });
});

test.each([
  ["ADMIN_TOKEN: hunter2", "write it as ADMIN_TOKEN=value."],
  ["admin_token=hunter2", "write it as ADMIN_TOKEN=value."],
  ["set ADMIN_TOKEN=hunter2", "write it as ADMIN_TOKEN=value."],
  ['$env:ADMIN_TOKEN="hunter2"', "write it as ADMIN_TOKEN=value."],
  ['ADMIN_TOKEN="hunter2', "a quote is opened and not closed on this line."],
  ['ADMIN_TOKEN="hunter2\nHOST="::1"', "a quote is opened and not closed on this line."],
  ['OTHER="hunter2\nHOST="::1"', "a quote is opened and not closed on this line."],
  ["ADMIN_TOKEN=“hunter2”", "ADMIN_TOKEN is in curly quotes. Use straight ones, or none."],
  [
    Buffer.from("ADMIN_TOKEN=hunter2é", "latin1"),
    "ADMIN_TOKEN is not readable text. Save the file as UTF-8, without control characters.",
  ],
  [
    Buffer.from("ADMIN_TOKEN=hunter2", "utf16le"),
    "it is in another encoding than line 1. Save the whole file as UTF-8.",
  ],
])("bad line %# is named with its cause, and without its value", (line, cause) => {
  const path = join(scratchFolder(), ".env");
  writeFileSync(path, Buffer.concat([Buffer.from("TWO='a\nb'\n"), Buffer.from(line)]));
  expect(() => readEnvFile(path)).toThrow(expect.objectContaining({ message: `${path}, line 3: ${cause}` }));
});

test("a file past the limit is refused", () => {
  expect(() => read("#".repeat(1024 * 1024 + 1))).toThrow(/\.env cannot be read: It is larger than 1 MiB/);
});

test("a missing file sets nothing, and a folder in its place is named", () => {
  const path = join(scratchFolder(), ".env");
  expect(readEnvFile(path)).toEqual({});
  mkdirSync(path);
  expect(() => readEnvFile(path)).toThrow(`${path} cannot be read`);
});
