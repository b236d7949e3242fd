import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";

export class FolderInUseError extends ConfigError {}

export interface DataFolder {
  /** Where PGlite keeps its files. */
  database: string;
  markCreated(): void;
  release(): void;
}

export function hasDatabase(dataDir: string): boolean {
  return existsSync(join(dataDir, "postgres"));
}

/** Takes `DATA_DIR` for this process alone, because two processes would corrupt PGlite. */
export function claimFolder(dataDir: string): DataFolder {
  const release = lock(dataDir);
  const database = join(dataDir, "postgres");
  const creating = join(dataDir, "creating");
  // A first start that was cut short leaves half a database, with nothing of the user's in it.
  if (existsSync(creating)) rmSync(database, { recursive: true, force: true });
  if (!existsSync(database)) writeFileSync(creating, "");
  return { database, markCreated: () => rmSync(creating, { force: true }), release };
}

// SQLite is Node's only way to an operating-system file lock. Unlike a pid file, one cannot outlive a crash.
function lock(dataDir: string): () => void {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  let file: InstanceType<typeof DatabaseSync> | undefined;
  try {
    mkdirSync(dataDir, { recursive: true });
    file = new DatabaseSync(join(dataDir, "lock"));
    file.exec("pragma journal_mode = off; begin exclusive");
    return () => void (file?.isOpen && file.close());
  } catch (error) {
    file?.close();
    if (/locked/.test(messageOf(error))) {
      throw new FolderInUseError(
        `DATA_DIR ${dataDir} is in use by another Ringfence process. Stop that one, or set DATA_DIR to another folder.`,
      );
    }
    throw new ConfigError(
      `DATA_DIR ${dataDir} cannot be used: ${messageOf(error)}. Set it to a writable folder.`,
    );
  }
}
