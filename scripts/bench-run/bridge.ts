import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { systemClock } from "../../src/host/clock.ts";
import { withDeadline } from "../../src/host/deadline.ts";
import { HEAP_GROWTH } from "../../src/host/heap-growth.ts";
import type { BridgeName, BridgeOrder, Usage } from "./bridges/contract.ts";
import { keepApart } from "./cores.ts";
import { Load, type LoadOptions } from "./load/load.ts";
import { newDatabase } from "./new-database.ts";

const WAIT_MS = 60_000;
/** As the Dockerfile sets it. The other bridges keep Node's default, so `memory` measures Ringfence on that too. */
const YOUNG_HEAP = "--max-semi-space-size=16";
/** As the Dockerfile sets it too. Like `HEAP_GROWTH` it spares any bridge pauses, so all have both. */
const FEW_THREADS = "--v8-pool-size=0";

const WARNING = /^\{"level":[4-6]0,.*/m;

type Manner = Pick<BridgeOrder, "speed" | "local" | "commits">;

/** What all the parts of a benchmark share. */
export interface Site {
  databaseUrl: string;
  /** For the bridges' logs, and their profiles if `profile` is set. */
  folder: string;
  profile?: boolean | undefined;
  /** Of which the load and a bridge get one each while they are timed. Without it, they share all. */
  cores?: readonly number[] | undefined;
  defaultHeap?: boolean;
  /** V8 otherwise frees megabytes of code that has not run since the start, which would hide a leak. */
  keepCode?: boolean;
  progress(line: string): void;
}

/** A bridge in a new process of its own, with a load that has no calls yet. */
export class Bridge implements AsyncDisposable {
  readonly load: Load;
  /** Its own, or it would be timed while it clears up after the calls of an earlier process. */
  readonly databaseUrl: string;
  url = "";
  readonly #name: BridgeName;
  readonly #child: ChildProcess;
  readonly #exited: Promise<unknown>;
  readonly #parts: AsyncDisposableStack;
  readonly #logged: () => string;

  private constructor(
    name: BridgeName,
    { databaseUrl, folder, profile, defaultHeap, keepCode }: Site,
    load: Load,
    manner: Manner,
    parts: AsyncDisposableStack,
  ) {
    const logPath = join(folder, `${name}.log`);
    const log = openSync(logPath, "a");
    const { size } = fstatSync(log);
    const file = fileURLToPath(new URL(`bridges/${name}.ts`, import.meta.url));
    this.load = load;
    this.databaseUrl = databaseUrl;
    this.#name = name;
    this.#parts = parts;
    this.#logged = () => readFileSync(logPath).toString("utf8", size);
    this.#child = fork(file, [JSON.stringify({ modelUrl: load.modelUrl, databaseUrl, ...manner })], {
      cwd: folder,
      env: {},
      execArgv: [
        ...(name === "ringfence" && !defaultHeap ? [YOUNG_HEAP] : []),
        ...(keepCode ? ["--no-flush-bytecode"] : []),
        FEW_THREADS,
        HEAP_GROWTH,
        "--expose-gc",
        ...(profile ? ["--cpu-prof", `--cpu-prof-dir=${name}`] : []),
      ],
      stdio: ["ignore", log, log, "ipc"],
    });
    this.#exited = once(this.#child, "exit");
    closeSync(log);
  }

  static async start(
    name: BridgeName,
    site: Site,
    options: LoadOptions & Partial<Manner> = {},
  ): Promise<Bridge> {
    const { speed = 1, local = false, commits = false } = options;
    const parts = new AsyncDisposableStack();
    const own = { ...site, databaseUrl: await newDatabase(site.databaseUrl, parts) };
    const bridge = new Bridge(name, own, await Load.start(options), { speed, local, commits }, parts);
    try {
      bridge.url = await bridge.#reply<string>();
      return bridge;
    } catch (error) {
      await bridge[Symbol.asyncDispose]();
      throw error;
    }
  }

  keepApart({ cores }: Site): void {
    if (cores && this.#child.pid) this.#parts.use(keepApart(this.#child.pid, cores));
  }

  raiseTo(calls: number): Promise<void> {
    return this.load.raiseTo(calls, this.url);
  }

  /** Hangs up as the load's `finish` does. Also throws if the bridge has been in trouble, which is no fair timing. */
  async finish(turns = 0): Promise<void> {
    await this.load.finish(turns);
    this.requireNoTrouble();
  }

  /** What the load has found wrong so far, or else the bridge's first warning. */
  get trouble(): string | undefined {
    const warning = WARNING.exec(this.#logged());
    return this.load.trouble ?? (warning ? `The ${this.#name} bridge logged ${warning[0]}` : undefined);
  }

  requireNoTrouble(): void {
    const { trouble } = this;
    if (trouble) throw new Error(trouble);
  }

  /** `collect`: after a full garbage collection. */
  usage(asked: "now" | "collect" = "now"): Promise<Usage> {
    this.#child.send(asked, () => {});
    return this.#reply<Usage>();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.load[Symbol.asyncDispose]();
    if (this.#child.connected) this.#child.disconnect();
    await withDeadline(systemClock, WAIT_MS, "Its exit", this.#exited).catch(() =>
      this.#child.kill("SIGKILL"),
    );
    await this.#parts.disposeAsync();
  }

  async #reply<T>(): Promise<T> {
    const ended = this.#exited.then(() => Promise.reject(new Error(`The ${this.#name} bridge has exited.`)));
    const reply = Promise.race([once(this.#child, "message"), ended]);
    return (await withDeadline(systemClock, WAIT_MS, `The ${this.#name} bridge`, reply))[0] as T;
  }
}
