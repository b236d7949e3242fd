import { systemClock } from "../host/clock.ts";
import { readSettings } from "../server/settings.ts";
import { hasDatabase } from "../store/data-folder.ts";
import type { Database } from "../store/database.ts";
import { definitionsIn } from "../store/definition-source.ts";
import { openDatabase } from "../store/open-database.ts";
import { loadEnvironment } from "./environment.ts";

/** False too if the database does not open, which is for the command itself to report. None is made to find out. */
export async function isPublished(name: string, db?: Database): Promise<boolean> {
  if (db) return (await definitionsIn(db).version(name, "latest")) !== undefined;
  const { storage } = readSettings(loadEnvironment());
  if (storage.dataDir !== undefined && !hasDatabase(storage.dataDir)) return false;
  const opened = await openDatabase(storage, systemClock).catch(() => undefined);
  return opened ? isPublished(name, opened).finally(() => opened.close()) : false;
}
