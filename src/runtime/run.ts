import type { JournalEntry } from "../core/entry.ts";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { type Envelope, type Fact, NO_OPENING, type Request, type Verdict } from "../core/input.ts";
import type { Json } from "../core/json.ts";
import type { Language } from "../core/language.ts";
import { workOf } from "../core/saga.ts";
import { attemptOf, epochOf, languageOf, type Snapshot } from "../core/snapshot.ts";
import { type View, viewOf } from "../core/view.ts";
import { type Cancel, pause } from "../host/clock.ts";
import { Queue } from "../host/queue.ts";
import { whilePatient } from "../store/patience.ts";
import { RunGoneError } from "./errors.ts";
import { Jobs, timerFact } from "./jobs.ts";
import { logStep } from "./log-step.ts";
import { withoutValues } from "./redact.ts";
import { Secrets } from "./secrets.ts";
import { type Head, type RunServices, type StoredStep, Writer } from "./writer.ts";

export type { JournalEntry };

const HIDDEN_ERROR =
  "Hidden, as it may quote a caller. See the run in the console, or set LOG_FLOW_ERRORS=on.";

/** An input before the run gives it its time. */
export type Draft<T extends Request | Fact = Request | Fact> = T & Omit<Envelope, "at">;

/** `own`: this process stored it. */
export type StepListener = (entry: JournalEntry, own: boolean) => void;

export interface Sent {
  verdict: Verdict;
  snapshot: Snapshot;
}

const MAILBOX_LIMIT = 256;
const REMEMBERED_PARAMS = 32;
const RETRY_DELAYS_MS = [100, 500];
/** How long a fact is tried again. After that, its job or a sweep makes up for it. */
export const REPORT_MS = 5 * 60_000;
const FROM_THE_CALL: readonly Envelope["source"][] = ["model", "keypad", "call", "carrier"];

/** One instance of a flow. It takes one input at a time, and acts on a step only once that is stored. */
export class Run {
  readonly id: string;
  readonly flow: Flow;
  readonly services: RunServices;
  readonly secrets = new Secrets();
  readonly jobs: Jobs;
  /** The epoch of the call that this process has, or last had. Whatever comes from that call carries it. */
  epoch: number | undefined;
  /** That of the last step that this process has seen. */
  correlationId: string | undefined;
  readonly #mailbox = new Queue("The run", MAILBOX_LIMIT);
  readonly #listeners = new Set<StepListener>();
  readonly #writer: Writer;
  readonly #gone = Promise.withResolvers<RunGoneError>();
  /** Resolves if the run is erased, or a newer version of its flow takes it. */
  readonly gone: Promise<RunGoneError> = this.#gone.promise;
  /** The caller's latest params, which an error's text may quote. */
  #given: Json[] = [];
  #stopped = false;

  constructor(id: string, flow: Flow, head: Head, services: RunServices) {
    this.id = id;
    this.flow = flow;
    this.services = services;
    this.#writer = new Writer(id, flow, head, services, {
      holdsCall: () => this.holdsCall,
      stored: (entries, own, moves) => this.apply(entries, own, moves),
    });
    this.jobs = new Jobs({
      ...services,
      runId: id,
      run: this,
      flow,
      secrets: this.secrets,
      snapshot: () => this.snapshot,
      report: (it) => this.report(it),
    });
  }

  get snapshot(): Snapshot {
    return this.#writer.head.snapshot;
  }

  get seq(): number {
    return this.#writer.head.seq;
  }

  get view(): View {
    return viewOf(this.flow, this.snapshot);
  }

  get language(): Language {
    return languageOf(this.flow, this.snapshot);
  }

  /** As far as this process knows. Only a step that is stored can be sure. */
  get holdsCall(): boolean {
    return this.epoch === epochOf(this.snapshot);
  }

  /** An action may have been stored or not, and the database cannot yet say which. */
  get inDoubt(): boolean {
    return this.#writer.inDoubt;
  }

  /** For the log, what the flow's code has thrown. It may quote a record that only that code has seen. */
  loggable(text: string, more: Json = null): string {
    return this.services.hidesErrors ? HIDDEN_ERROR : this.withoutValues(text, more);
  }

  /** An error's text without the values that the run knows. The journal keeps it whole. */
  withoutValues(text: string, more: Json = null): string {
    const { context, opening: { call, input } = NO_OPENING } = this.snapshot;
    return withoutValues(this.secrets.scrub(text), [context, this.#given, call.from, call.to, input, more]);
  }

  subscribe(listener: StepListener): Cancel {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /**
   * Resolves once the input is in the journal, with the snapshot that it led to. Rejects if it may not be.
   * It sits out a short absence of the database.
   */
  send(draft: Draft): Promise<Sent> {
    return this.record(this.#stamped(draft));
  }

  /** Like `send`, for what holds whichever stream has the call, such as a carrier's webhook. */
  record(draft: Draft): Promise<Sent> {
    const { clock } = this.services;
    return this.#inTurn(() => whilePatient(clock, () => this.#commit(draft)));
  }

  /** Like `send`, but a fact has happened whatever the database says, so it is tried again for a while. */
  async report(fact: Draft<Fact>): Promise<void> {
    const { clock, log } = this.services;
    const draft = this.#stamped(fact);
    for (let tries = 0, until = clock.now() + REPORT_MS; !this.#stopped; tries++) {
      try {
        await this.#inTurn(() => this.#commit(draft));
        return;
      } catch (error) {
        const fields = { input: fact.id, correlationId: fact.correlationId, error: messageOf(error) };
        if (clock.now() >= until || error instanceof RunGoneError)
          return log.error(fields, "A fact could not be journalled.");
        if (tries === 0) log.warn(fields, "A fact could not be journalled yet.");
        await pause(clock, RETRY_DELAYS_MS[tries] ?? 1_000);
      }
    }
  }

  /** Each stream may report the same thing anew, such as a text having been heard. */
  forEpoch(fact: Draft, epoch: number): Draft {
    return epoch > 0 ? { ...fact, id: `${fact.id}@${epoch}` } : fact;
  }

  /** Up to the step that this process has reached. */
  async journal(): Promise<JournalEntry[]> {
    const { clock, store } = this.services;
    const { seq } = this.#writer.head;
    return (await whilePatient(clock, () => store.journal(this.id))).filter((entry) => entry.seq <= seq);
  }

  /** Takes in what other nodes have stored. */
  async refresh(): Promise<void> {
    await this.#inTurn(() => whilePatient(this.services.clock, () => this.#writer.catchUp()));
  }

  /** Waits, outside the mailbox and for at most `ms`, until no effect holds the conversation up. */
  settle(ms: number): Promise<void> {
    if (!this.view.working) return Promise.resolve();
    return new Promise((resolve) => {
      const finish = (): void => {
        for (const cancel of cancels) cancel();
        resolve();
      };
      const cancels = [
        this.services.clock.after(ms, finish),
        this.subscribe(() => void (this.view.working || finish())),
      ];
    });
  }

  /** Acts on entries that are in the journal. An effect is started by the process that stored its step. */
  apply(entries: readonly JournalEntry[], own: readonly JournalEntry[], moves?: StoredStep["moves"]): void {
    const { snapshot } = this;
    const attached = entries.findLast(({ input, verdict }) => input.kind === "attach" && verdict.accepted);
    if (attached && own.includes(attached)) this.epoch = epochOf(snapshot);
    const { brake } = this.services;
    if (brake) brake.steps -= own.filter(({ input }) => input.kind !== "retry").length;
    const halted = brake !== undefined && brake.steps <= 0;
    if (!this.#stopped) this.jobs.follow(halted ? { ...snapshot, timers: {} } : snapshot);
    for (const entry of entries) {
      const { input } = entry;
      this.correlationId = input.correlationId;
      if ("params" in input) this.#given = [input.params, ...this.#given].slice(0, REMEMBERED_PARAMS);
      logStep(this, entry);
      if (own.includes(entry))
        this.services.onStep?.({ runId: this.id, flow: this.flow, entry, snapshot, moves });
      for (const command of own.includes(entry) && !this.#stopped ? entry.commands : []) {
        if (command.kind !== "start_effect" || (command.child && !snapshot.recorded)) continue;
        // A write that was stored and never begun could not be told from one that was cut short.
        if (halted && workOf(this.flow, command)?.effect.readOnly) continue;
        const open = snapshot.effects[command.key];
        if (open && attemptOf(open) === attemptOf(command)) this.jobs.start(command.key, open, entry.seq);
      }
      for (const listener of this.#listeners) listener(entry, own.includes(entry));
    }
  }

  stop(): void {
    this.#stopped = true;
    this.jobs.stopAll();
  }

  #stamped(draft: Draft): Draft {
    const { epoch } = this;
    if (epoch === undefined || draft.epoch !== undefined || !FROM_THE_CALL.includes(draft.source))
      return draft;
    return { ...("params" in draft ? draft : this.forEpoch(draft, epoch)), epoch };
  }

  async #commit(draft: Draft): Promise<Sent> {
    const at = this.services.clock.now();
    // A decision must not beat a deadline that passed while no node was up to see it.
    const overdue = Object.entries(draft.kind === "decision" ? this.snapshot.timers : {})
      .filter(([, { dueAt }]) => dueAt <= at)
      .sort(([, a], [, b]) => a.dueAt - b.dueAt);
    for (const [key, timer] of overdue)
      if (key in this.snapshot.timers) await this.#writer.commit({ ...timerFact(key, timer), at });
    const verdict = await this.#writer.commit({ ...draft, at });
    return { verdict, snapshot: this.snapshot };
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#mailbox.run(work);
    this.services.track(
      done.catch((error: unknown) => {
        if (!(error instanceof RunGoneError)) return;
        this.stop();
        this.#gone.resolve(error);
      }),
    );
    return done;
  }
}
