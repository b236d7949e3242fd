import { readFileSync, statSync } from "node:fs";
import { BYTES_PER_MS } from "../audio/g711.ts";
import { AudioFileError, wavToMulaw } from "../audio/wav.ts";
import { messageOf } from "../core/errors.ts";
import { UsageError } from "./usage-error.ts";

export type Turn = { say: string } | { audio: Uint8Array } | { press: string };

const MAX_WAV_BYTES = 200 * 1024 * 1024;
const MAX_WAV_MS = 120_000;

export function sayTurn(text: string): Turn {
  if (!/[\p{L}\d]/u.test(text)) throw new UsageError("--say needs some words.");
  // A bare 6789 is an ID to be read digit by digit. An amount has a $ sign, a unit, a comma or cents.
  const spelt = text.replace(/(?<![$\d.,])\d{4,}(?![.,]?\d|\s*(?:dollar|buck|cent))/gi, (run) =>
    [...run].join(" "),
  );
  return { say: spelt };
}

export function pressTurn(keys: string): Turn {
  const press = keys.replace(/[\s-]/g, "");
  if (!/^[0-9*#]{1,64}$/.test(press))
    throw new UsageError(`--press takes up to 64 of the keys 0 to 9, * and #, not "${keys}".`);
  return { press };
}

export function wavTurn(file: string): Turn {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new AudioFileError("this is a folder. Name a WAV file in it.");
    if (stats.size > MAX_WAV_BYTES) throw new AudioFileError("this is over 200 MB. Cut it down to one turn.");
    const audio = wavToMulaw(readFileSync(file));
    if (audio.length > MAX_WAV_MS * BYTES_PER_MS)
      throw new AudioFileError("this is over 2 minutes long. Cut it down to one turn.");
    return { audio };
  } catch (error) {
    throw new UsageError(
      `${file}: ${Object(error).code === "ENOENT" ? "there is no such file." : messageOf(error)}`,
    );
  }
}
