import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { UsageError } from "./usage-error.ts";

const OWNER_ONLY = 0o600;

/** Writes what `--out` names. The file appears only when it is whole, so half is never taken for all. */
export async function saveFile(
  text: Iterable<string> | AsyncIterable<string>,
  path: string,
  mode = 0o666,
): Promise<void> {
  if (existsSync(path) && !statSync(path).isFile())
    throw new UsageError(`--out ${path} is not a plain file.`);
  const partial = `${path}.${randomUUID()}.part`;
  const file = await open(partial, "wx", mode).catch((error: unknown) => {
    throw new UsageError(
      `--out ${path} cannot be written (${Object(error).code}). Name a file in a writable folder.`,
    );
  });
  try {
    await pipeline(text, file.createWriteStream());
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** Writes callers' data to `out`, or else to standard output. False if a reader such as `head` stopped early. */
export async function writeExport(text: AsyncIterable<string>, out: string | undefined): Promise<boolean> {
  try {
    await (out ? saveFile(text, out, OWNER_ONLY) : pipeline(text, process.stdout, { end: false }));
    return true;
  } catch (error) {
    if (Object(error).code === "EPIPE") return false;
    throw error;
  }
}
