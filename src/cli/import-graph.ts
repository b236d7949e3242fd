import { EventEmitter } from "node:events";
import { fileURLToPath } from "node:url";
import { type Stamps, stampOf } from "../host/watch-files.ts";

/** Which of a user's own files each module has imported, or tried to. Modules are known by their addresses. */
export class ImportGraph extends EventEmitter<{ file: [path: string, stamp: string] }> {
  readonly #stamps = new Map<string, string>();
  readonly #imports = new Map<string, Set<string>>();

  /** Call it before the file is read, so that no edit falls between the two. */
  add(url: string, parent = ""): void {
    this.#imports.set(parent, (this.#imports.get(parent) ?? new Set()).add(url));
    if (this.#stamps.has(url)) return;
    const path = fileURLToPath(url);
    const stamp = stampOf(path);
    this.#stamps.set(url, stamp);
    this.emit("file", path, stamp);
  }

  /** The module's file, and all that it reaches. */
  filesOf(url: string): Stamps {
    const reached = new Set([url]);
    for (const it of reached) for (const next of this.#imports.get(it) ?? []) reached.add(next);
    return new Map([...reached].map((it) => [fileURLToPath(it), this.#stamps.get(it) ?? ""]));
  }
}
