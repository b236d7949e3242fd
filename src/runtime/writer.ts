import { entryFor, type JournalEntry } from "../core/entry.ts";
import type { Flow } from "../core/flow.ts";
import type { Input, Verdict } from "../core/input.ts";
import { newlyVerified } from "../core/ring-back.ts";
import { epochOf, type Snapshot } from "../core/snapshot.ts";
import { type StepResult, step } from "../core/step.ts";
import type { ModelSettings } from "../core/text-model.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { type Database, DatabaseAwayError } from "../store/database.ts";
import { type JobQueue, queueOf } from "../store/job-queue.ts";
import type { Alongside, RunStore } from "../store/run-store.ts";
import { childrenLeft, type DueWork, dueWork, HANG_UP, jobsOf, onlyIn, STOP } from "./due-work.ts";
import { earlierRun } from "./earlier-run.ts";
import { RunGoneError, VersionError } from "./errors.ts";
import type { UsageBook } from "./usage-book.ts";
import type { RunWatcher } from "./watcher.ts";

export interface RunServices {
  db: Database;
  store: RunStore;
  queue: JobQueue;
  usage: UsageBook;
  /** This process's name among the nodes. */
  node: string;
  clock: Clock;
  log: Log;
  track(work: Promise<unknown>): void;
  /** Without it, only an agent that names its own model can be asked. */
  models?: ModelSettings | undefined;
  /** How many more steps, retries apart, this process stores before it starts no new timer or read-only effect. */
  brake?: { steps: number };
  /** Told of each step that this process has stored. It must neither throw nor wait. */
  onStep?: ((step: StoredStep) => void) | undefined;
  watcher?: RunWatcher | undefined;
  /** Keeps the text of what a flow's code throws out of the log. */
  hidesErrors?: boolean;
}

export interface StoredStep {
  runId: string;
  flow: Flow;
  entry: JournalEntry;
  snapshot: Snapshot;
  /** What the machine was sent. A step that was read back from the journal has none. */
  moves: StepResult["moves"];
}

export interface Head {
  seq: number;
  snapshot: Snapshot;
}

interface WriterListener {
  holdsCall(): boolean;
  /** `own`: those that this writer stored, whether or not it was told so at the time. */
  stored(entries: readonly JournalEntry[], own: readonly JournalEntry[], moves?: StoredStep["moves"]): void;
}

const MAX_COLLISIONS = 20;

/** The jobs to write in a step's transaction. `from` is the version that `before` belongs to. */
export function jobChanges(
  queue: JobQueue,
  { id, flow, from = flow.version }: { id: string; flow: Flow; from?: number },
  before: Snapshot | undefined,
  after: Snapshot,
  more: readonly Pick<DueWork, "name" | "dueAt">[] = [],
): Alongside["also"] {
  const [old, now] = [before ? dueWork(flow, before) : [], dueWork(flow, after)];
  const [removed, added] = from === flow.version ? [onlyIn(old, now), onlyIn(now, old)] : [old, now];
  if (removed.length + added.length + more.length === 0) return undefined;
  return async (tx) => {
    await queue.remove(tx, queueOf(flow.name, from), jobsOf(id, removed));
    await queue.add(tx, queueOf(flow.name, flow.version), jobsOf(id, [...added, ...more]));
  };
}

/** Appends to one run's journal. The sequence number orders it against writers on other nodes. */
export class Writer {
  head: Head;
  readonly #id: string;
  readonly #flow: Flow;
  readonly #services: RunServices;
  readonly #listener: WriterListener;
  /** The ids of inputs whose writes got no answer. */
  readonly #unsure = new Set<string>();
  #inDoubt = false;

  constructor(id: string, flow: Flow, head: Head, services: RunServices, listener: WriterListener) {
    this.head = head;
    this.#id = id;
    this.#flow = flow;
    this.#services = services;
    this.#listener = listener;
  }

  get inDoubt(): boolean {
    return this.#inDoubt;
  }

  async commit(given: Input): Promise<Verdict> {
    const { store, node, watcher } = this.#services;
    for (let tries = 0; tries < MAX_COLLISIONS; tries++) {
      const { seq, snapshot: before } = this.head;
      const [input, result] = await this.#step(given);
      const { snapshot } = result;
      const entry = { ...entryFor(this.#flow, seq + 1, input, before, result), node };
      const began = performance.now();
      const written = await store
        .append(this.#id, entry, snapshot, this.#alongside(input, before, result))
        .catch((error: unknown) => ({ error }));
      watcher?.committed(performance.now() - began);
      if (written === true) {
        this.#settle();
        this.head = { seq: entry.seq, snapshot };
        this.#listener.stored([entry], [entry], result.moves);
        return result.verdict;
      }
      const doubted = this.#inDoubt;
      if (written) {
        const { error } = written;
        if (error instanceof DatabaseAwayError && !error.sent) throw error;
        this.#unsure.add(input.id);
        this.#inDoubt ||= input.kind === "action" && snapshot !== before;
      }
      // No further query may stand between finding the entry and saying so: it could fail.
      const missed = await this.catchUp();
      const earlier =
        missed.find((it) => it.input.id === input.id) ?? (await store.entryOf(this.#id, input.id));
      if (earlier && earlier.seq > this.head.seq) await this.catchUp();
      if (earlier) return earlier.verdict;
      if (!written) continue;
      // Only a statement that got no answer can still commit after the journal has been read.
      if (!(written.error instanceof DatabaseAwayError)) this.#inDoubt &&= doubted;
      throw written.error;
    }
    throw new Error("Another writer keeps changing this run.");
  }

  /** The journal can be ahead of memory: another node writes to it, or a commit's acknowledgement is lost. */
  async catchUp(): Promise<JournalEntry[]> {
    const { store, node } = this.#services;
    const stored = await store.load(this.#id);
    if (!stored) throw new RunGoneError("This run is not in the database.");
    if (stored.flowVersion !== this.#flow.version)
      throw new VersionError(`Version ${stored.flowVersion} of ${this.#flow.name} has taken this run over.`);
    if (stored.seq === this.head.seq) return [];
    const missed = (await store.journal(this.#id, this.head.seq)).filter(({ seq }) => seq <= stored.seq);
    const own = missed.filter((entry) => entry.node === node && this.#unsure.has(entry.input.id));
    this.#settle();
    this.head = { seq: stored.seq, snapshot: stored.snapshot };
    this.#listener.stored(missed, own);
    return missed;
  }

  /** Once the next sequence number is taken, no write that was in doubt can still land. */
  #settle(): void {
    this.#unsure.clear();
    this.#inDoubt = false;
  }

  async #step(input: Input): Promise<[Input, StepResult]> {
    const { snapshot } = this.head;
    const result = step(this.#flow, snapshot, input);
    // What is refused for its epoch must not use up the id under which another node reports the same thing.
    if (input.epoch !== undefined && input.epoch !== epochOf(snapshot))
      return [{ ...input, id: `${input.id}~${input.epoch}` }, result];
    const identity = newlyVerified(this.#flow, snapshot, result.snapshot);
    const earlier = identity && (await earlierRun(this.#services, this.#flow, this.#id, identity));
    if (!earlier) return [input, result];
    return [{ ...input, earlier }, step(this.#flow, snapshot, { ...input, earlier })];
  }

  #alongside(input: Input, before: Snapshot, { snapshot, verdict }: StepResult): Alongside {
    const { queue, node } = this.#services;
    const givenUp = input.source === "server" && before.caller === "present" && snapshot.caller !== "present";
    const names = [
      ...(givenUp ? [HANG_UP] : []),
      ...childrenLeft(before, snapshot, input).map((key) => STOP + key),
    ];
    const more = names.map((name) => ({ name, dueAt: input.at }));
    return {
      also: jobChanges(queue, { id: this.#id, flow: this.#flow }, before, snapshot, more),
      holder: input.kind === "attach" && verdict.accepted ? node : undefined,
      notify: before.caller === "none" || (before.caller === "present" && !this.#listener.holdsCall()),
    };
  }
}
