import type { Directory } from "../../call/directory.ts";
import { FlowError, messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { type Cancel, systemClock } from "../../host/clock.ts";
import { within } from "../../host/deadline.ts";
import { oneAtATime } from "../../host/one-at-a-time.ts";
import { Recent } from "../../host/recent.ts";
import type { Recovery } from "../../runtime/recovery.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DEFINITIONS_CHANNEL, DefinitionStore } from "../../store/definition-store.ts";

/** How many of the newest versions are tried, in search of one that loads. */
export const LOOKED_BACK = 20;
/** On the real clock, as the job queue's polls are. */
const POLL_MS = 10_000;
const READ_MS = 5_000;
const FAULTS_KEPT = 1_000;

interface Node {
  runtime: Runtime;
  directory: Directory;
  recovery: Recovery;
  /** New calls get another version from now on. */
  changed(): void;
}

/** Keeps a node on the last published version of its stored flows, and at work on the older ones that need it. */
export class Follower {
  readonly #names: readonly string[];
  readonly #node: Node;
  readonly #store: DefinitionStore;
  /** Neither a document nor a registry changes, so a version that has failed to load always will. */
  readonly #faulty = new Recent<string, true>(FAULTS_KEPT);
  readonly #catchUp = oneAtATime(() => this.#followAll());
  #running: Promise<void> = Promise.resolve();
  #stopListening: Cancel = () => {};
  #cancelPoll: Cancel = () => {};
  #stopped = false;

  constructor(names: readonly string[], node: Node) {
    this.#names = names;
    this.#node = node;
    this.#store = new DefinitionStore(node.runtime.services.db.reserved(READ_MS));
  }

  async start(): Promise<void> {
    if (this.#names.length === 0) return;
    this.#stopListening = await this.#node.runtime.services.db.listen(DEFINITIONS_CHANNEL, {
      message: (name) => void (this.#names.includes(name) && this.#catchUp()),
      gap: () => void this.#catchUp(),
    });
    await this.#catchUp();
  }

  /** The version that new calls get, once this node has looked for a newer one. */
  async serving(name: string): Promise<number | undefined> {
    if (!this.#names.includes(name)) return undefined;
    await within(systemClock, READ_MS, this.#catchUp());
    return this.#node.directory.named(name)?.version;
  }

  stop(): Promise<void> {
    this.#stopped = true;
    this.#stopListening();
    this.#cancelPoll();
    return within(systemClock, READ_MS, this.#running);
  }

  async #followAll(): Promise<void> {
    const { log } = this.#node.runtime.services;
    for (const name of this.#names) {
      if (this.#stopped) return;
      this.#running = this.#follow(name).catch((error: unknown) =>
        log.warn({ flow: name, error: messageOf(error) }, "Could not look for a new version."),
      );
      await this.#running;
    }
    this.#cancelPoll();
    // Nothing announces that an older version has work again, or none any more.
    if (!this.#stopped) this.#cancelPoll = systemClock.after(POLL_MS, () => void this.#catchUp());
  }

  async #follow(name: string): Promise<void> {
    const { runtime, directory, recovery, changed } = this.#node;
    const before = directory.named(name)?.version ?? 0;
    const versions = new Set([before]);
    for (const version of await this.#store.published(name, LOOKED_BACK)) {
      const flow = version > before && (await this.#load(name, version));
      if (!flow) continue;
      directory.replace(flow);
      versions.add(version);
      runtime.services.log.info({ flow: name, version }, "New calls get a new version.");
      changed();
      break;
    }
    const served = runtime.served.get(name) ?? [];
    for (const version of await this.#store.atWork(name))
      if (served.includes(version) || (await this.#load(name, version))) versions.add(version);
    await recovery.serve(name, [...versions]);
  }

  async #load(name: string, version: number): Promise<Flow | undefined> {
    const { runtime, directory } = this.#node;
    if (this.#faulty.has(`${name} ${version}`)) return undefined;
    return runtime.flowFor(name, version).catch((error: unknown) => {
      if (!(error instanceof FlowError)) throw error;
      this.#faulty.set(`${name} ${version}`, true);
      const fields = { flow: name, version, serving: directory.named(name)?.version, error: error.message };
      runtime.services.log.error(fields, "A version does not load here, and is left to other nodes.");
      return undefined;
    });
  }
}
