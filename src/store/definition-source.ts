import type { Queryable } from "../core/definition.ts";
import type { JsonObject } from "../core/json.ts";
import { MAX_PAGE } from "./run-source.ts";

/** One that was only tried has no publisher and no time. */
export interface ListedVersion {
  name: string;
  version: number;
  publishedBy: string | null;
  publishedAt: string | null;
}

export interface StoredVersion extends ListedVersion {
  document: JsonObject;
}

/** Where stored definitions are read from: a database or a server. */
export interface DefinitionSource {
  /** By name, and then newest first. `after` is the `next` of the page before. */
  versions(name?: string, after?: string): Promise<{ flows: ListedVersion[]; next: string | null }>;
  /** `latest` is the last that was published. */
  version(name: string, version: number | "latest"): Promise<StoredVersion | undefined>;
}

type Row<T> = Omit<T, "publishedAt"> & { publishedAt: Date | null };

const COLUMNS = `name, version, published_by as "publishedBy", published_at as "publishedAt"`;
const TABLES = "ringfence_definitions left join ringfence_publications using (name, version)";
const NO_SUCH_TABLE = "42P01";

export function noVersion(name: string, version: number | "latest"): string {
  return `${name} has no ${version === "latest" ? "published version" : `version ${version}`}. See: ringfence versions`;
}

export function definitionsIn(db: Queryable): DefinitionSource {
  async function select<T>(sql: string, params: unknown[]): Promise<T[]> {
    // A reader does not migrate, so the database may be of a release that had no definitions.
    const rows = await db
      .query<Row<T>>(sql, params)
      .catch((error: unknown) => (Object(error).code === NO_SUCH_TABLE ? [] : Promise.reject(error)));
    return rows.map((row) => ({ ...row, publishedAt: row.publishedAt?.toISOString() ?? null }) as T);
  }
  return {
    async versions(name, after) {
      const [afterName = "", afterVersion = "0"] = after?.split("_") ?? [];
      const found = await select<ListedVersion>(
        `select ${COLUMNS} from ${TABLES}
         where name = coalesce($1, name) and (name > $2 or name = $2 and version < $3)
         order by name, version desc limit ${MAX_PAGE + 1}`,
        [name ?? null, afterName, Number(afterVersion)],
      );
      const last = found.length > MAX_PAGE ? found[MAX_PAGE - 1] : undefined;
      return { flows: found.slice(0, MAX_PAGE), next: last ? `${last.name}_${last.version}` : null };
    },
    async version(name, version) {
      const [found] = await select<StoredVersion>(
        `select ${COLUMNS}, document from ${TABLES}
         where name = $1 and coalesce(version = $2, published_at is not null) order by version desc limit 1`,
        [name, version === "latest" ? null : version],
      );
      return found;
    },
  };
}
