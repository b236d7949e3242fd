import type pg from "pg";
import type { Param } from "./database.ts";

// Each character below stands for one byte of Postgres's wire protocol.
const NULL = "\xff\xff\xff\xff";
const NO_FORMATS = "\0\0";
const [TEXT, BINARY] = ["\0\0", "\0\x01"];
const EXECUTE_AND_SYNC = "E\0\0\0\x09\0\0\0\0\0S\0\0\0\x04";
const NOT_ASCII = /[\x80-\uffff]/;
const POSTGRES_EPOCH = Date.UTC(2000, 0);

function int32(value: number): string {
  return String.fromCharCode(value >>> 24, (value >>> 16) & 255, (value >>> 8) & 255, value & 255);
}

function fieldOf(param: Param): string {
  if (param === null) return NULL;
  if (param instanceof Date) {
    const micros = (param.getTime() - POSTGRES_EPOCH) * 1000;
    return int32(8) + int32(Math.floor(micros / 2 ** 32)) + int32(micros % 2 ** 32);
  }
  const text =
    typeof param === "object" ? `{${param.map((it) => `"${it.replace(/["\\]/g, "\\$&")}"`)}}` : `${param}`;
  const bytes = NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
  return int32(bytes.length) + bytes;
}

/**
 * Runs a statement that the connection has prepared already, and counts the rows that it changed. A caller waits
 * on it, and `pg.Query` takes over twice as long to send one.
 */
export class Change implements pg.Submittable {
  /** The client reads these two, and wraps the callback. */
  readonly query_timeout: number | undefined;
  callback: (error: Error | undefined, count: number) => void;
  readonly #bind: string;
  #count = 0;

  constructor(
    name: string,
    params: readonly Param[],
    answerMs: number | undefined,
    callback: Change["callback"],
  ) {
    const count = int32(params.length).slice(2);
    let [formats, fields] = [count, count];
    for (const param of params) {
      formats += param instanceof Date ? BINARY : TEXT;
      fields += fieldOf(param);
    }
    this.#bind = `\0${name}\0${formats}${fields}${NO_FORMATS}`;
    this.query_timeout = answerMs;
    this.callback = callback;
  }

  submit({ stream }: pg.Connection): void {
    if (stream.writable)
      stream.write(`B${int32(4 + this.#bind.length)}${this.#bind}${EXECUTE_AND_SYNC}`, "latin1");
  }

  handleDataRow(): void {}

  /** The tag ends in the count, as in "UPDATE 1". */
  handleCommandComplete({ text }: { text: string }): void {
    this.#count = Number(text.slice(text.lastIndexOf(" ")));
  }

  handleError(error: Error): void {
    this.callback(error, 0);
  }

  handleReadyForQuery(): void {
    this.callback(undefined, this.#count);
  }
}
