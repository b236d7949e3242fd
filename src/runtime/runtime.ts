import { randomUUID } from "node:crypto";
import { entryFor, type JournalEntry } from "../core/entry.ts";
import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { CallDetails, InputOf, Opening } from "../core/input.ts";
import type { JsonObject } from "../core/json.ts";
import { openingWith, readInputs, takesNoCalls } from "../core/no-call.ts";
import { begin } from "../core/step.ts";
import { versionsTaken } from "../core/upgrade.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { withDeadline } from "../host/deadline.ts";
import { amended, type Log } from "../host/log.ts";
import { type Database, TRANSACTION_LIMIT_MS } from "../store/database.ts";
import { JobQueue, queueOf } from "../store/job-queue.ts";
import { whilePatient } from "../store/patience.ts";
import { type Alongside, RUNS_CHANNEL, RunStore } from "../store/run-store.ts";
import { followFamily } from "./children.ts";
import { Run } from "./run.ts";
import { UsageBook } from "./usage-book.ts";
import { loadRun } from "./versions.ts";
import type { Provenance } from "./watcher.ts";
import { type Head, jobChanges, type RunServices } from "./writer.ts";

const SHUTDOWN_WAIT_MS = 10_000;

/** What is settled about a placed call's run before anyone answers. */
export interface Placement {
  runId: string;
  input: Opening["input"];
}

/** A run that stays in this process's memory until it is released. */
export interface Held {
  run: Run;
  release(): void;
}

/** The flows that are defined as data, each version of which is in the database. */
export interface StoredFlows {
  /** Nothing if it is not stored, or its name is not served here. Rejects with a `FlowError` if it cannot be built here. */
  version(name: string, version: number): Promise<Flow | undefined>;
  /** Whether this node was started with the name. */
  lists(name: string): boolean;
  /** Makes an unlisted flow's tables, before a run of it is stepped. Rejects with a `FlowError` if it cannot. */
  prepare(flow: Flow): Promise<void>;
}

function queuesOf(flows: readonly Flow[]): string[] {
  return flows.flatMap((flow) => versionsTaken(flow).map((version) => queueOf(flow.name, version)));
}

function withChildren(flows: readonly Flow[]): Flow[] {
  const all = [...new Set([...flows, ...flows.flatMap((it) => it.children)])];
  const twice = all.find(
    ({ name }, at) => at >= flows.length && all.findIndex((it) => it.name === name) !== at,
  );
  if (twice)
    throw new ConfigError(`Two different flows are named "${twice.name}", counting child flows. Rename one.`);
  return all;
}

/** Starts and loads runs, and keeps in memory those that have work in this process. */
export class Runtime {
  readonly store: RunStore;
  readonly services: RunServices;
  /** By each flow's name, the versions whose overdue work and orphaned calls are this node's to take up. */
  readonly served: Map<string, readonly number[]>;
  readonly brake = { steps: Number.POSITIVE_INFINITY };
  #flows: readonly Flow[];
  /** The last code of each version that a reload has replaced, by its queue's name. */
  readonly #replaced = new Map<string, Flow>();
  readonly #stored: StoredFlows | undefined;
  readonly #live = new Map<string, { run: Run; holds: number }>();
  readonly #work = new Set<Promise<unknown>>();
  #stopListening: Cancel = () => {};

  constructor(flows: readonly Flow[], services: Omit<RunServices, "track" | "usage">, stored?: StoredFlows) {
    const track = (work: Promise<unknown>): void => {
      const settled = work.catch(() => {}).finally(() => this.#work.delete(settled));
      this.#work.add(settled);
    };
    this.#flows = withChildren(flows);
    this.served = new Map(this.#flows.map((flow) => [flow.name, versionsTaken(flow)]));
    this.#stored = stored;
    this.store = services.store;
    this.services = { ...services, track, usage: new UsageBook({ ...services, track }), brake: this.brake };
  }

  /** The database must have been migrated. `serving`: it will take up other nodes' calls and work. */
  static async open(
    db: Database,
    flows: readonly Flow[],
    clock: Clock,
    log: Log,
    serving = false,
    stored?: StoredFlows,
  ): Promise<Runtime> {
    const node = randomUUID();
    const queue = await JobQueue.open(
      db.reserved(TRANSACTION_LIMIT_MS),
      node,
      queuesOf(withChildren(flows)),
      log,
      serving,
    );
    const services = { db, store: new RunStore(db), queue, node, clock, log };
    const runtime = new Runtime(flows, services, stored);
    runtime.#stopListening = await db.listen(RUNS_CHANNEL, {
      message: (id) => runtime.#refresh([id]),
      gap: () => runtime.#refresh([...runtime.#live.keys()]),
    });
    return runtime;
  }

  /** Those that are written in TypeScript, with their children. */
  get flows(): readonly Flow[] {
    return this.#flows;
  }

  async makeQueues(flow: Flow): Promise<void> {
    for (const queue of queuesOf([flow])) await this.services.queue.create(queue);
  }

  /** Takes other code for a TypeScript flow, whose queues must have been made. A run in memory keeps its own. */
  replace(flow: Flow): void {
    const before = this.#flows.find(({ name }) => name === flow.name);
    if (before) this.#replaced.set(queueOf(before.name, before.version), before);
    this.#replaced.delete(queueOf(flow.name, flow.version));
    this.#flows = before ? this.#flows.map((it) => (it === before ? flow : it)) : [...this.#flows, flow];
  }

  /** Whether this node was started with the flow. Of any other it steps only browser calls and forks. */
  lists(name: string): boolean {
    return this.flows.some((flow) => flow.name === name) || (this.#stored?.lists(name) ?? false);
  }

  /** Rejects with a `FlowError` if the flow's tables cannot be made. */
  async prepare(flow: Flow): Promise<void> {
    if (!this.lists(flow.name)) await this.#stored?.prepare(flow);
  }

  /** A stored flow is of just that version. One in TypeScript is of the present one, if this node never had that. */
  async flowFor(name: string, version: number): Promise<Flow | undefined> {
    const written = this.flows.find((flow) => flow.name === name);
    if (written) return this.#replaced.get(queueOf(name, version)) ?? written;
    const stored = await this.#stored?.version(name, version);
    if (stored) await this.services.queue.create(queueOf(name, version));
    return stored;
  }

  /** Gives nothing when the call has a run already. `serial` is that of the call's stream. */
  async start(
    flow: Flow,
    call: CallDetails,
    placed?: Placement,
    serial = 0,
  ): Promise<(Held & { first: JournalEntry }) | undefined> {
    if (!flow.calls) throw new FlowError(takesNoCalls(flow.name));
    const opening: Opening = {
      call: { from: call.from, to: call.to, direction: placed ? "outbound" : "inbound" },
      input: placed?.input ?? {},
    };
    const input: InputOf<"start"> = {
      kind: "start",
      opening,
      ...(serial > 0 && { serial }),
      id: "start",
      at: this.services.clock.now(),
      source: "carrier",
      reason: `A ${call.carrier} call ${placed ? "was placed" : "connected"}.`,
      correlationId: randomUUID(),
    };
    return this.create(placed?.runId ?? randomUUID(), flow, call, input, { holder: this.services.node });
  }

  /**
   * Starts a run of a flow with no call. Rejects with an `InputError` if `given` does not fit its inputs.
   * `hold`: this process becomes its holder, so that no other resumes it.
   */
  async launch(flow: Flow, given: JsonObject = {}, hold = false): Promise<Held & { first: JournalEntry }> {
    if (flow.calls) throw new FlowError(`${flow.name} needs a caller, as it lacks calls: false.`);
    const at = this.services.clock.now();
    const input: InputOf<"start"> = {
      kind: "start",
      opening: openingWith(readInputs(flow, given, at)),
      id: "start",
      at,
      source: "operator",
      reason: "It was started with no call.",
      correlationId: randomUUID(),
    };
    const held = await this.create(randomUUID(), flow, null, input, {
      holder: hold ? this.services.node : undefined,
    });
    if (!held) throw new Error("The new run's id is taken.");
    return held;
  }

  /** Gives nothing when the id or the call is taken. If `also` rejects, the run is not stored. */
  async create(
    id: string,
    flow: Flow,
    call: CallDetails | null,
    input: InputOf<"start">,
    { holder, also: link }: Alongside,
  ): Promise<(Held & { first: JournalEntry }) | undefined> {
    const { clock, queue, node } = this.services;
    const result = begin(flow, input);
    const { snapshot } = result;
    const first = { ...entryFor(flow, 1, input, null, result), node };
    const details = { id, flow: flow.name, flowVersion: flow.version, call };
    const jobs = jobChanges(queue, { id, flow }, undefined, snapshot);
    const alongside: Alongside = {
      holder,
      also: link ? (tx) => link(tx).then(() => jobs?.(tx)) : jobs,
    };
    let tries = 0;
    const isOurs = async (): Promise<boolean> =>
      (await this.store.entryOf(id, input.id))?.input.correlationId === input.correlationId;
    // A write can commit although its acknowledgement is lost. If that cannot be found out, a sweep ends the run.
    const created = await whilePatient(clock, async () => {
      if (tries++ > 0 && (await isOurs())) return true;
      return this.store.create(details, first, snapshot, alongside).catch(async (error: unknown) => {
        if (await isOurs()) return true;
        throw error;
      });
    });
    if (!created) return undefined;

    const held = this.#hold(id, flow, {
      seq: 1,
      snapshot,
      call,
      forkedFrom: null,
      startedAt: new Date(input.at),
    });
    if (call) held.run.epoch = 0;
    held.run.apply([first], [first]);
    return { ...held, first };
  }

  /** Rejects with a `RunGoneError` if there is no such run, or a `VersionError` if no flow here may step it. */
  async take(id: string): Promise<Held> {
    const load = (): ReturnType<typeof loadRun> => loadRun(this, id, this.#live.get(id)?.run.flow);
    const { flow, stored } = await whilePatient(this.services.clock, load);
    const held = this.#hold(id, flow, stored);
    try {
      // Only a run in memory hears of new steps, so one may have been stored since it was loaded.
      await held.run.refresh();
      held.run.apply([], []);
    } catch (error) {
      held.release();
      throw error;
    }
    return held;
  }

  /** Lends a run, as it is now stored, to `work`. */
  async use<T>(id: string, work: (run: Run) => Promise<T>): Promise<T> {
    const { run, release } = await this.take(id);
    return work(run).finally(release);
  }

  /** Whether something in this process, such as a call, has the run in hand. */
  holds(id: string): boolean {
    return (this.#live.get(id)?.holds ?? 0) > 0;
  }

  /** Resolves when no effect is running and no input is waiting to be stored. */
  async idle(): Promise<void> {
    this.services.usage.flush();
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  /** Aborts the effects that are running, and leaves them to their jobs. */
  abort(): void {
    for (const { run } of this.#live.values()) run.stop();
  }

  /** Lets running effects finish and be journalled. What is still open is left to its job. */
  async close(): Promise<void> {
    const { clock, log, queue, usage } = this.services;
    usage.close();
    await withDeadline(clock, SHUTDOWN_WAIT_MS, "Effects", this.idle()).catch(() =>
      log.warn(
        { runIds: [...this.#live.keys()] },
        "Stopping with effects still running. They will be retried.",
      ),
    );
    this.abort();
    this.#stopListening();
    await queue
      .close()
      .catch((error: unknown) => log.warn({ error: messageOf(error) }, "The job queue did not stop."));
  }

  #hold(id: string, flow: Flow, { seq, snapshot, call, forkedFrom, startedAt }: Head & Provenance): Held {
    const forgetIfIdle = (): void => {
      if (live.holds === 0 && live.run.jobs.idle && this.#live.get(id) === live) this.#live.delete(id);
    };
    const known = this.#live.get(id);
    const ids = { runId: id, carrier: call?.carrier, callId: call?.callId };
    const log = amended(this.services.log, (it) => ({
      ...ids,
      correlationId: live.run.correlationId,
      ...it,
    }));
    const services: RunServices = { ...this.services, log };
    const live = known ?? { run: new Run(id, flow, { seq, snapshot }, services), holds: 0 };
    if (!known) {
      this.#live.set(id, live);
      live.run.subscribe(forgetIfIdle);
      services.watcher?.held(live.run, { call, forkedFrom, startedAt });
      if (flow.children.length > 0 || snapshot.parent) followFamily(this, live.run);
      void live.run.gone.then(() => this.#live.get(id) === live && this.#live.delete(id));
    }
    live.holds += 1;
    let released = false;
    return {
      run: live.run,
      release() {
        if (!released) live.holds -= 1;
        released = true;
        forgetIfIdle();
      },
    };
  }

  #refresh(ids: readonly string[]): void {
    const { log } = this.services;
    for (const id of ids) {
      const run = this.#live.get(id)?.run;
      if (!run) continue;
      run
        .refresh()
        .catch((error: unknown) =>
          log.warn({ runId: id, error: messageOf(error) }, "Could not read what another node has stored."),
        );
    }
  }
}
