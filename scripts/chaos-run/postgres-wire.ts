// As much of Postgres's protocol (version 3, with no TLS) as it takes to see what a connection commits.

export interface Message {
  /** Empty for the start-up message, which has none. */
  type: string;
  body: Buffer;
  bytes: Buffer;
}

export interface Statement {
  sql: string;
  params: string[];
}

/** Cuts one direction of a connection into messages. */
export class MessageReader {
  #rest: Buffer = Buffer.alloc(0);
  #typeBytes: number;

  constructor(from: "client" | "server") {
    this.#typeBytes = from === "client" ? 0 : 1;
  }

  *read(chunk: Buffer): Generator<Message> {
    this.#rest = Buffer.concat([this.#rest, chunk]);
    while (this.#rest.length >= this.#typeBytes + 4) {
      const at = this.#typeBytes;
      const end = at + this.#rest.readUInt32BE(at);
      if (this.#rest.length < end) return;
      const bytes = this.#rest.subarray(0, end);
      this.#rest = this.#rest.subarray(end);
      this.#typeBytes = 1;
      yield { type: bytes.toString("latin1", 0, at), body: bytes.subarray(at + 4), bytes };
    }
  }
}

/** Parse, Bind, Describe and Execute are followed by more of the same request. */
export function endsRequest({ type }: Message): boolean {
  return !["P", "B", "D", "E"].includes(type);
}

/** The statement of a simple query, or of a Bind. `parsed` keeps one connection's statements by their names. */
export function statementOf(request: Message[], parsed: Map<string, string>): Statement | undefined {
  const body = (type: string): Buffer | undefined => request.find((it) => it.type === type)?.body;
  const fields = (type: string): string[] => body(type)?.toString().split("\0", 2) ?? [];
  const [name, text] = fields("P");
  if (name !== undefined && text !== undefined) parsed.set(name, text);
  const [, bound] = fields("B");
  const sql = bound === undefined ? fields("Q")[0] : parsed.get(bound);
  const bind = body("B");
  return sql === undefined ? undefined : { sql, params: bind ? paramsOf(bind) : [] };
}

function paramsOf(bind: Buffer): string[] {
  // Past the names of the portal and the statement, and then the format codes.
  let at = bind.indexOf(0, bind.indexOf(0) + 1) + 1;
  at += 2 + 2 * bind.readUInt16BE(at);
  const count = bind.readUInt16BE(at);
  at += 2;
  return Array.from({ length: count }, () => {
    // A null has the length -1.
    const length = Math.max(0, bind.readInt32BE(at));
    at += 4 + length;
    return bind.toString("utf8", at - length, at);
  });
}

/** Follows one connection's transactions. */
export class Transactions {
  /** From the last ReadyForQuery: idle, in a transaction, or in one that has failed. */
  #status = "I";
  #open: Statement[] = [];

  /** Everything that this request would commit, which is nothing for most. */
  committedBy(statement: Statement): Statement[] {
    if (this.#status === "I") {
      this.#open = [];
      return /^\s*begin\b/i.test(statement.sql) ? [] : [statement];
    }
    this.#open.push(statement);
    return this.#status === "T" && /\bcommit\s*;?\s*$/i.test(statement.sql) ? this.#open : [];
  }

  /** Whether this message from the server ends its answer. */
  answered({ type, body }: Message): boolean {
    if (type === "Z") this.#status = body.toString();
    return type === "Z";
  }
}
