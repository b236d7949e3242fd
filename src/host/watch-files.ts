import { statSync } from "node:fs";
import type { Cancel, Clock } from "./clock.ts";

export const WATCH_MS = 200;

/** By each file's path, its stamp from just before it was read. */
export type Stamps = ReadonlyMap<string, string>;

/** Differs once the file has been written, replaced, removed or made. */
export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeNs, ctimeNs } = statSync(file, { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return "missing";
  }
}

/**
 * Calls `changed`, one call at a time, when the files have changed and then rested. Its signal aborts if
 * they change again. It must not reject.
 *
 * Polling by path sees what events miss: a save by rename, a folder that comes and goes, a mounted volume.
 */
export function watchFiles(
  clock: Clock,
  files: () => Stamps,
  changed: (signal: AbortSignal) => Promise<void>,
): Cancel {
  let seen: Stamps = new Map();
  let owed = false;
  let running: AbortController | undefined;
  let cancel = clock.after(WATCH_MS, look);

  function look(): void {
    cancel = clock.after(WATCH_MS, look);
    const wanted = [...files()];
    const now = new Map(wanted.map(([file]) => [file, stampOf(file)]));
    const moved = wanted.some(([file, read]) => now.get(file) !== (seen.get(file) ?? read));
    seen = now;
    if (moved) {
      owed = true;
      running?.abort();
    } else if (owed && !running) {
      owed = false;
      running = new AbortController();
      void changed(running.signal).finally(() => {
        running = undefined;
      });
    }
  }

  return () => {
    cancel();
    running?.abort();
  };
}
