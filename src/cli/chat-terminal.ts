import { createInterface, type Interface } from "node:readline";
import { Writable } from "node:stream";
import { printable } from "./printable.ts";

const LABEL_WIDTH = 8;
const CLEAR_LINE = "\r\x1b[2K";

type Input = NodeJS.ReadableStream & { isTTY?: boolean };

/** A chat's screen and keyboard, or the pipes in their place. */
export class ChatTerminal {
  /** A person is typing, so a line is an answer only to what they had been shown by then. */
  readonly interactive: boolean;
  readonly #output: NodeJS.WritableStream;
  readonly #reader: Interface;
  readonly #piped: AsyncIterator<string> | undefined;
  readonly #closed = Promise.withResolvers<undefined>();
  #taker: ((line: string) => void) | undefined;
  #hidden = false;
  #printed: Promise<void> = Promise.resolve();

  constructor(input: Input, output: NodeJS.WritableStream) {
    this.interactive = input.isTTY === true;
    this.#output = output;
    // A write that fails is reported to its own callback.
    output.on("error", () => {});
    const echo = new Writable({
      write: (chunk, _, done) => {
        if (!this.#hidden) output.write(chunk);
        done();
      },
    });
    Object.defineProperty(echo, "columns", { get: () => Object(output).columns });
    // With a history, the up arrow would show a secret.
    const options = { output: echo, terminal: true, historySize: 0, prompt: "" };
    this.#reader = createInterface({ input, crlfDelay: Infinity, ...(this.interactive && options) });
    this.#reader.once("close", () => this.#closed.resolve(undefined));
    if (this.interactive) this.#reader.on("line", (line) => this.#typed(line));
    else this.#piped = this.#reader[Symbol.asyncIterator]();
  }

  /** Resolves at Ctrl-C or Ctrl-D. A pipe ends only after its last line has been read. */
  get left(): Promise<undefined> {
    return this.interactive ? this.#closed.promise : new Promise(() => {});
  }

  /** Later lines are indented, so that a model's text cannot pass for a row of another kind. */
  row(label: string, text: string): void {
    const lines = text
      .split(/\r?\n/)
      .map((line, at) => (at ? "" : label).padEnd(LABEL_WIDTH) + printable(line));
    this.#write(`${this.interactive ? CLEAR_LINE : ""}${lines.join("\n")}\n`);
    this.#prompt();
  }

  printed(): Promise<void> {
    return this.#printed;
  }

  /** A half-typed line is dropped at a change, as it was meant for the other kind of question. */
  hide(hidden: boolean): void {
    if (hidden === this.#hidden) return;
    Object.assign(this.#reader, { line: "", cursor: 0 });
    this.#hidden = hidden;
    this.#prompt();
  }

  /** Gives nothing at the end of the input. */
  async read(): Promise<string | undefined> {
    if (this.#piped) return (await this.#piped.next()).value;
    const { promise, resolve } = Promise.withResolvers<string>();
    this.#taker = resolve;
    this.#prompt();
    return Promise.race([promise, this.#closed.promise]);
  }

  close(): void {
    this.#taker = undefined;
    this.#reader.close();
  }

  #typed(line: string): void {
    const taker = this.#taker;
    this.#taker = undefined;
    if (taker) taker(line);
    else if (line.trim()) this.row("", "That was not sent, as it was not your turn.");
  }

  #prompt(): void {
    if (!this.#taker || Object(this.#reader).closed) return;
    if (this.#hidden) this.#write(`${CLEAR_LINE}${"secret".padEnd(LABEL_WIDTH)}(not shown) `);
    this.#reader.setPrompt("you".padEnd(LABEL_WIDTH));
    this.#reader.prompt(true);
  }

  #write(text: string): void {
    this.#printed = new Promise((resolve, reject) =>
      this.#output.write(text, (error) => (error ? reject(error) : resolve())),
    );
    this.#printed.catch(() => {});
  }
}
