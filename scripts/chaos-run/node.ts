import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { systemClock } from "../../src/host/clock.ts";
import { withDeadline } from "../../src/host/deadline.ts";
import { CODE_ROOT } from "../../src/host/package-files.ts";
import { holdsWithin } from "./wait.ts";

const WAIT_MS = 60_000;

/** One `ringfence serve bank` process, and those that take its place. */
export class ServerNode {
  /** Undefined while it is down. */
  url: string | undefined;
  readonly badExits: string[] = [];
  readonly #name: string;
  readonly #folder: string;
  readonly #settings: Record<string, string>;
  #child: ChildProcess | undefined;
  #sent: NodeJS.Signals | undefined;

  /** It runs and logs in `folder`, where it finds no `.env`, and inherits no setting. */
  constructor(name: string, folder: string, settings: Record<string, string>) {
    this.#name = name;
    this.#folder = folder;
    this.#settings = settings;
  }

  /** Does nothing if it is running. */
  async start(): Promise<void> {
    if (this.#child) return;
    const child = spawn(process.execPath, [join(CODE_ROOT, "src/cli/main.ts"), "serve", "bank"], {
      cwd: this.#folder,
      env: { ...this.#settings, PORT: "0" },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#child = child;
    this.#sent = undefined;
    const log = join(this.#folder, `${this.#name}.log`);
    let printed = "";
    child.stderr.on("data", (text) => appendFileSync(log, text));
    child.stdout.on("data", (text) => {
      printed += text;
      if (this.#child === child) this.url = /Open\s+(http:\/\/127\.0\.0\.1:\d+)\//.exec(printed)?.[1];
    });
    child.on("exit", (code, signal) => {
      this.#child = this.url = undefined;
      const asked = this.#sent === "SIGKILL" || (this.#sent === "SIGTERM" && code === 0);
      const ending = `${this.#name} ended with ${signal ?? `status ${code}`} after ${this.#sent ?? "no signal"}.`;
      appendFileSync(log, `${JSON.stringify({ time: Date.now(), msg: ending })}\n`);
      if (!asked) this.badExits.push(ending);
    });
    await holdsWithin(WAIT_MS, () => this.url !== undefined || this.#child !== child);
    if (!this.url) throw new Error(`${this.#name} did not start. See ${log}.`);
  }

  /** The signal is sent at once. Resolves when the process has ended. */
  async stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const child = this.#child;
    this.#sent = signal;
    if (!child?.kill(signal)) return;
    await withDeadline(systemClock, WAIT_MS, `Ending ${this.#name} by ${signal}`, once(child, "exit"));
  }
}
