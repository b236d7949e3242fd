import { createHash, randomBytes } from "node:crypto";
import type { Queryable } from "../core/definition.ts";

export interface Operator {
  name: string;
  permissions: string[];
  addedAt: Date;
  removedAt: Date | null;
}

export interface Author {
  by: string;
  at: Date;
}

export interface OperatorChange extends Author {
  change: "added" | "permitted" | "rotated" | "removed";
  /** As they stood afterwards. */
  permissions: string[];
}

const OPERATOR = `name, permissions, added_at as "addedAt", removed_at as "removedAt"`;
const STILL_THERE = "name = $1 and removed_at is null";

export function isOperatorToken(text: string): boolean {
  return /^rfo_[\w-]{43}$/.test(text);
}

function newToken(): string {
  return `rfo_${randomBytes(32).toString("base64url")}`;
}

// A token is 256 random bits, so it needs neither a salt nor a slow hash.
function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** The people who may use the API under their own names. A change gives nothing if it does not apply. */
export class OperatorStore {
  readonly #db: Queryable;

  constructor(db: Queryable) {
    this.#db = db;
  }

  async withToken(token: string): Promise<Operator | undefined> {
    if (!isOperatorToken(token)) return undefined;
    return (await this.#select("token_hash = $1", [hashOf(token)]))[0];
  }

  async named(name: string): Promise<Operator | undefined> {
    return (await this.#select("name = $1", [name]))[0];
  }

  /** By name, removed ones included. */
  list(limit: number, after = ""): Promise<Operator[]> {
    return this.#select("name > $2 order by name limit $1", [limit, after]);
  }

  /** Newest first. */
  changes(name: string, limit: number): Promise<OperatorChange[]> {
    return this.#db.query(
      `select change, permissions, made_by as by, at from ringfence_operator_changes
       where name = $1 order by id desc limit $2`,
      [name, limit],
    );
  }

  async add(name: string, permissions: string[], author: Author): Promise<Issued | undefined> {
    const token = newToken();
    const sql = "insert into ringfence_operators values ($1, $5, $6, $4) on conflict do nothing";
    const operator = await this.#change(name, "added", author, sql, [permissions, hashOf(token)]);
    return operator && { ...operator, token };
  }

  async rotate(name: string, author: Author): Promise<Issued | undefined> {
    const token = newToken();
    const sql = `update ringfence_operators set token_hash = $5 where ${STILL_THERE}`;
    const operator = await this.#change(name, "rotated", author, sql, [hashOf(token)]);
    return operator && { ...operator, token };
  }

  permit(name: string, permissions: string[], author: Author): Promise<Operator | undefined> {
    const sql = `update ringfence_operators set permissions = $5 where ${STILL_THERE}`;
    return this.#change(name, "permitted", author, sql, [permissions]);
  }

  remove(name: string, author: Author): Promise<Operator | undefined> {
    const sql = `update ringfence_operators set token_hash = null, permissions = '{}', removed_at = $4
                 where ${STILL_THERE}`;
    return this.#change(name, "removed", author, sql, []);
  }

  #select(condition: string, params: unknown[]): Promise<Operator[]> {
    return this.#db.query(`select ${OPERATOR} from ringfence_operators where ${condition}`, params);
  }

  /** One statement, so that no change goes unrecorded. Its own parameters start at $5. */
  async #change(
    name: string,
    change: OperatorChange["change"],
    { by, at }: Author,
    sql: string,
    params: unknown[],
  ): Promise<Operator | undefined> {
    const rows = await this.#db.query<Operator>(
      `with changed as (${sql} returning *), recorded as (
         insert into ringfence_operator_changes (name, change, permissions, made_by, at)
         select name, $2, permissions, $3, $4::timestamptz from changed
       )
       select ${OPERATOR} from changed`,
      [name, change, by, at.toISOString(), ...params],
    );
    return rows[0];
  }
}

/** The only time that the token can be read. */
type Issued = Operator & { token: string };
