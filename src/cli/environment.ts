import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { messageOf } from "../core/errors.ts";
import { decodeText, unreadableAt } from "../data/decode.ts";
import { ConfigError } from "../host/config-error.ts";
import { type Environment, SETTING_NAMES } from "../server/settings.ts";

const MAX_BYTES = 1024 * 1024;

/** A line, or as many as a quoted value runs over. */
const ENTRY = /(?<=^|\n)([^\n=#]*)(?:=[^\S\n]*("[^"]*"|'[^']*'|`[^`]*`|[^\n]*))?[^\n]*/g;

function textOf(path: string): string {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("It is larger than 1 MiB, which is the limit");
    return decodeText(readFileSync(path));
  } catch (error) {
    if (Object(error).code === "ENOENT") return "";
    throw new ConfigError(`${path} cannot be read: ${messageOf(error)}. Mend it, or remove it.`);
  }
}

/** The setting that a line is meant for, in whichever shell's words. */
function settingOn(line: string): string | undefined {
  const name = /^\s*(?:(?:export|set)\s+|\$env:)?(\w+)/i.exec(line)?.[1]?.toUpperCase();
  return SETTING_NAMES.find((it) => it === name);
}

/** Whatever would lose or garble a setting. It never quotes the line, which may hold a secret. */
function faultOf(entry: string, name: string, value: string | undefined): string | undefined {
  // Windows PowerShell's `>>` adds UTF-16 to a file in any encoding.
  if (entry.includes("\0")) return "it is in another encoding than line 1. Save the whole file as UTF-8.";
  const [first = "", ...swallowed] = entry.split("\n");
  const setting = settingOn(first);
  const unclosed = "a quote is opened and not closed on this line.";
  if (!setting) return swallowed.some((it) => it.includes("=") && settingOn(it)) ? unclosed : undefined;
  if (name !== setting || value === undefined) return `write it as ${setting}=value.`;
  if (swallowed.some((it) => it.includes("=")) || /^(["'`])(?!.*\1)/s.test(value)) return unclosed;
  if (/^[“”„‘’]/.test(value)) return `${setting} is in curly quotes. Use straight ones, or none.`;
  return unreadableAt(parseEnv(`it=${value}`).it ?? "") >= 0
    ? `${setting} is not readable text. Save the file as UTF-8, without control characters.`
    : undefined;
}

export function readEnvFile(path = ".env"): Environment {
  const text = textOf(path);
  const found: Environment = {};
  for (const { 0: entry, 1: head = "", 2: value, index } of text.matchAll(ENTRY)) {
    const name = head.trim().replace(/^export\s+/i, "");
    const fault = faultOf(entry, name, value);
    if (fault) throw new ConfigError(`${path}, line ${text.slice(0, index).split("\n").length}: ${fault}`);
    // Given the whole file, parseEnv takes the next line for the value of "NAME= ".
    if (name && value !== undefined) Object.assign(found, parseEnv(`${name}=${value.trim()}`));
  }
  return found;
}

/** The process's environment, and under it `.env` in the working folder. Flows see both in `process.env`. */
export function loadEnvironment(): Environment {
  for (const [name, value] of Object.entries(readEnvFile())) process.env[name] ??= value;
  return process.env;
}
