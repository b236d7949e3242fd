import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import { type Environment, SETTING_NAMES } from "../server/settings.ts";

export function readEnvFile(path = ".env"): Environment {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (Object(error).code === "ENOENT") return {};
    throw new ConfigError(
      `${path} cannot be read: ${messageOf(error)}. Make it a readable file, or remove it.`,
    );
  }
  // Windows PowerShell's `>` writes UTF-16.
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
  // parseEnv passes over such a line, and the server would start without the setting.
  for (const [index, line] of text.split("\n").entries()) {
    const [, name = "", equals] = /^\s*(?:export\s+)?(\w+)\s*(=?)/.exec(line) ?? [];
    if (SETTING_NAMES.includes(name.toUpperCase()) && !(equals && SETTING_NAMES.includes(name))) {
      throw new ConfigError(`${path}, line ${index + 1}: write it as ${name.toUpperCase()}=value.`);
    }
  }
  return parseEnv(text);
}

/** The process's environment, and under it `.env` in the working folder. Flows see both in `process.env`. */
export function loadEnvironment(): Environment {
  for (const [name, value] of Object.entries(readEnvFile())) process.env[name] ??= value;
  return process.env;
}
