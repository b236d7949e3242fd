import { createHash } from "node:crypto";
import type { Queryable } from "../core/definition.ts";
import type { Database } from "./database.ts";
import { jobSchema } from "./job-queue.ts";

/** Its messages are the names of flows that have a new version. */
export const DEFINITIONS_CHANNEL = "ringfence_definitions";

/** A flow's document, as JSON text. */
export interface Document {
  name: string;
  json: string;
}

export interface Publishing {
  by: string;
  at: number;
  /** Does nothing if this document was ever published, or with `first`, if any was. */
  only?: "new" | "first" | undefined;
  /** The version that it is meant to replace, or 0 for none. Rejects with an `OvertakenError` if it is not the last. */
  over?: number | undefined;
}

export class OvertakenError extends Error {
  override name = "OvertakenError";

  constructor(flow: string, latest: number, over: number) {
    const found = latest ? `its last published version is ${latest}` : "it has no published version";
    super(`${flow} was not published: ${found}, and ${over ? `version ${over}` : "none"} was expected.`);
  }
}

export interface Publication {
  version: number;
  /** False: `version` was published already. */
  changed: boolean;
}

export interface NamedVersion {
  name: string;
  version: number;
}

function digestOfText(json: string): string {
  return createHash("sha256").update(json).digest("hex");
}

/** Writes the versions of flows that are defined as data, and finds those that a node needs. */
export class DefinitionStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  publish(document: Document, { by, at, only, over }: Publishing): Promise<Publication> {
    const { name } = document;
    return this.#alone(name, async (tx) => {
      const [latest = 0] = await publishedIn(tx, name, 1);
      const alike = await versionsOf(tx, document);
      const earlier = alike.find(({ published }) => published)?.version;
      if (latest && only === "first") return { version: latest, changed: false };
      if (earlier && (earlier === latest || only)) return { version: earlier, changed: false };
      if (over !== undefined && over !== latest) throw new OvertakenError(name, latest, over);
      const tried = alike.find(({ version }) => version > latest)?.version;
      const version = tried ?? (await add(tx, document));
      await tx.query(
        `insert into ringfence_publications values ($1, $2, $3, $4)
         returning pg_notify('${DEFINITIONS_CHANNEL}', name)`,
        [name, version, by, new Date(at).toISOString()],
      );
      return { version, changed: true };
    });
  }

  /** Gives a document a version, so that a run can name it, and publishes nothing. */
  keep(document: Document): Promise<number> {
    return this.#alone(document.name, async (tx) => {
      const alike = await versionsOf(tx, document);
      return (alike.find(({ published }) => published) ?? alike[0])?.version ?? add(tx, document);
    });
  }

  /** The last version under which this very document was published. */
  async publishedAs(document: Document): Promise<number | undefined> {
    return (await versionsOf(this.#db, document)).find(({ published }) => published)?.version;
  }

  /** Newest first. */
  published(name: string, limit: number): Promise<number[]> {
    return publishedIn(this.#db, name, limit);
  }

  /** The last published version of the most recently published names, by name. */
  newestOfEach(except: readonly string[], limit: number): Promise<NamedVersion[]> {
    return this.#db.query(
      `select * from (
         select name, max(version) as version from ringfence_publications where name <> all($1)
         group by name order by max(published_at) desc limit $2) newest order by name`,
      [except, limit],
    );
  }

  /** Published or not, oldest first. */
  stored(name: string): Promise<number[]> {
    return numbers(this.#db, "select version from ringfence_definitions where name = $1 order by 1", [name]);
  }

  /** Those with a live call, a ringing one or a job. */
  async atWork(name: string): Promise<number[]> {
    return numbers(
      this.#db,
      `select version from ringfence_definitions stored where name = $1 and (
         exists (select from ringfence_runs where holder is not null and flow = $1 and flow_version = version)
         or exists (select from ringfence_dials where flow = $1 and flow_version = version)
         or exists (select from ${await jobSchema(this.#db)}.job
           where job.name = $1 || '/' || stored.version and state < 'completed'))`,
      [name],
    );
  }

  /** Those of any name for which a browser call or a fork is live, or has a job. */
  async atWorkForConsole(): Promise<NamedVersion[]> {
    const fromConsole = "(run.carrier = 'browser' or run.forked_from is not null)";
    return this.#db.query(
      `select name, version from ringfence_definitions stored where
         exists (select from ringfence_runs run
           where holder is not null and flow = stored.name and flow_version = stored.version and ${fromConsole})
         or exists (select from ${await jobSchema(this.#db)}.job
           join ringfence_runs run on run.id = (job.data ->> 'runId')::uuid
           where job.name = stored.name || '/' || stored.version and job.state < 'completed' and ${fromConsole})`,
    );
  }

  /** Of the runs under this name that no stored document accounts for, as they are a TypeScript flow's. */
  async foreignRuns(name: string): Promise<"none" | "ended" | "open"> {
    const [{ open = null } = {}] = await this.#db.query<{ open: boolean | null }>(
      `select bool_or(busy or status in ('active', 'parked')) as open from ringfence_runs
       where flow = $1 and flow_version not in (select version from ringfence_definitions where name = $1)`,
      [name],
    );
    return open === null ? "none" : open ? "open" : "ended";
  }

  #alone<T>(name: string, work: (tx: Queryable) => Promise<T>): Promise<T> {
    return this.#db.ownTransaction(async (tx) => {
      await tx.query("select pg_advisory_xact_lock(hashtext('ringfence_definitions'), hashtext($1))", [name]);
      return work(tx);
    });
  }
}

async function numbers(db: Queryable, sql: string, params: unknown[]): Promise<number[]> {
  return (await db.query<{ version: number }>(sql, params)).map(({ version }) => version);
}

function publishedIn(db: Queryable, name: string, limit: number): Promise<number[]> {
  const sql = "select version from ringfence_publications where name = $1 order by 1 desc limit $2";
  return numbers(db, sql, [name, limit]);
}

function versionsOf(
  db: Queryable,
  { name, json }: Document,
): Promise<{ version: number; published: boolean }[]> {
  return db.query(
    `select version, published_at is not null as published
     from ringfence_definitions left join ringfence_publications using (name, version)
     where name = $1 and digest = $2 order by version desc`,
    [name, digestOfText(json)],
  );
}

/** Runs of a TypeScript flow that once had the name keep their numbers to themselves. */
async function add(tx: Queryable, { name, json }: Document): Promise<number> {
  const [version = 0] = await numbers(
    tx,
    `insert into ringfence_definitions values ($1, 1 + greatest(0,
       (select max(version) from ringfence_definitions where name = $1),
       (select max(flow_version) from ringfence_runs where flow = $1)), $2, $3::text::json)
     returning version`,
    [name, digestOfText(json), json],
  );
  return version;
}
