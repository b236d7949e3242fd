import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { Log } from "../../host/log.ts";
import type { Piece } from "./pieces.ts";

/** Over half an hour of audio. */
const MAX_SPARE_BYTES = 16 * 1024 * 1024;
const DIGEST_BYTES = 32;
const OURS = /^[\da-f]{64}\.rec(\.[\da-f-]{36})?$/;

const sha256 = (data: string | Uint8Array): Buffer => createHash("sha256").update(data).digest();
const isMissing = (error: unknown): boolean => Object(error).code === "ENOENT";

/** One voice's recordings on disk, each a digest and then μ-law. It logs its faults, and throws none. */
export class RecordingFolder {
  readonly #path: string;
  readonly #voice: string;
  readonly #log: Log;
  readonly #warned = new Set<string>();

  constructor(path: string, voice: string, log: Log) {
    this.#path = path;
    this.#voice = voice;
    this.#log = log;
  }

  async read(piece: Piece): Promise<Uint8Array | undefined> {
    const file = this.#fileOf(piece);
    try {
      const bytes = await readFile(file);
      const audio = bytes.subarray(DIGEST_BYTES);
      if (sha256(audio).equals(bytes.subarray(0, DIGEST_BYTES))) return audio;
      this.#log.warn({ file }, "A recording is corrupt, and is left out until it is made again.");
    } catch (error) {
      if (!isMissing(error)) this.#warn(error, "Recordings cannot be read. Check DATA_DIR.");
    }
    return undefined;
  }

  async write(piece: Piece, audio: Uint8Array): Promise<void> {
    const file = this.#fileOf(piece);
    // Several nodes may share the folder.
    const draft = `${file}.${randomUUID()}`;
    try {
      await mkdir(this.#path, { recursive: true });
      await writeFile(draft, Buffer.concat([sha256(audio), audio]));
      await rename(draft, file);
    } catch (error) {
      this.#warn(error, "Recordings cannot be saved, so each start makes them again. Check DATA_DIR.");
      await rm(draft, { force: true }).catch(() => {});
    }
  }

  /** Of the files that are not wanted now, the newest stay, for another flow or a release that is rolled back. */
  async prune(wanted: readonly Piece[], spareBytes: number = MAX_SPARE_BYTES): Promise<void> {
    const kept = new Set(wanted.map((piece) => this.#fileOf(piece)));
    try {
      const spare: { file: string; size: number; mtimeMs: number }[] = [];
      for (const name of await readdir(this.#path)) {
        const file = join(this.#path, name);
        if (!OURS.test(name) || kept.has(file)) continue;
        const { size, mtimeMs } = await stat(file);
        spare.push({ file, size, mtimeMs });
      }
      let total = 0;
      for (const { file, size } of spare.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
        total += size;
        if (total > spareBytes) await rm(file, { force: true });
      }
    } catch (error) {
      if (!isMissing(error)) this.#warn(error, "Old recordings cannot be deleted. Check DATA_DIR.");
    }
  }

  #fileOf({ locale, text }: Piece): string {
    return join(this.#path, `${sha256(JSON.stringify([this.#voice, locale, text])).toString("hex")}.rec`);
  }

  /** Once, as the next file would fail in the same way. */
  #warn(error: unknown, message: string): void {
    if (!this.#warned.has(message)) this.#log.warn({ error: messageOf(error) }, message);
    this.#warned.add(message);
  }
}
