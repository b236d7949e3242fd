import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../src/core/errors.ts";
import { systemClock } from "../src/host/clock.ts";
import { withDeadline } from "../src/host/deadline.ts";

const WAIT_MS = 60_000;

function program(name: string): string {
  const folder = process.env.POSTGRES_BIN;
  const path = folder ? join(folder, name) : name;
  if (folder && !existsSync(path)) throw new Error(`POSTGRES_BIN has no ${name} in it.`);
  return path;
}

/** Postgres refuses to run as root. */
function user(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A real Postgres server on loopback, with its data in a temporary folder. */
export class PostgresCluster {
  /** Undefined while it is down. Each start takes a new one, as the old may have been taken meanwhile. */
  port: number | undefined;
  /** The end of what it has logged since it last started. */
  log = "";
  readonly #folder = mkdtempSync(join(tmpdir(), "ringfence-postgres-"));
  readonly #owner = user();
  readonly #fsync: boolean;
  #server: ChildProcess | undefined;

  private constructor(fsync: boolean) {
    this.#fsync = fsync;
  }

  static async create({ fsync }: { fsync: boolean }): Promise<PostgresCluster> {
    const cluster = new PostgresCluster(fsync);
    try {
      cluster.#initialise();
      await cluster.start();
      return cluster;
    } catch (error) {
      await cluster.close();
      throw error;
    }
  }

  /** With no database named. */
  get url(): string {
    if (!this.port) throw new Error(`Postgres is not running:\n${this.log}`);
    return `postgres://ringfence@127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const port = await freePort();
    const settings = ["-c", "max_connections=200", "-c", `fsync=${this.#fsync}`];
    const flags = ["-D", "data", "-p", String(port), "-h", "127.0.0.1", "-k", "", ...settings];
    const server = spawn(program("postgres"), flags, {
      ...this.#owner,
      cwd: this.#folder,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#server = server;
    this.log = "";
    const ready = new Promise<void>((resolve, reject) => {
      server.stderr.on("data", (text) => {
        this.log = (this.log + text).slice(-4_000);
        if (this.log.includes("ready to accept connections")) resolve();
      });
      server.on("error", reject).on("exit", () => {
        this.#server = this.port = undefined;
        reject(new Error("It exited."));
      });
    });
    await withDeadline(systemClock, WAIT_MS, "The start", ready).catch((error: unknown) => {
      throw new Error(`Postgres did not start. ${messageOf(error)}\n${this.log}`);
    });
    this.port = port;
  }

  /** An immediate shutdown writes no checkpoint, so the next start must recover from the write-ahead log. */
  crash(): Promise<void> {
    return this.#stop("SIGQUIT");
  }

  async close(): Promise<void> {
    await this.#stop("SIGINT");
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #initialise(): void {
    const owner = this.#owner;
    if (owner) chownSync(this.#folder, owner.uid, owner.gid);
    const flags = ["-D", "data", "-U", "ringfence", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
    try {
      execFileSync(program("initdb"), flags, { ...owner, cwd: this.#folder, timeout: WAIT_MS });
    } catch (error) {
      throw new Error(
        `Postgres did not start: ${messageOf(error)}. scripts/test and scripts/chaos find or install it.`,
      );
    }
  }

  async #stop(signal: NodeJS.Signals): Promise<void> {
    const server = this.#server;
    if (!server?.kill(signal)) return;
    await withDeadline(systemClock, WAIT_MS, "Stopping Postgres", once(server, "exit"));
  }
}
