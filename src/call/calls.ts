import { EventEmitter } from "node:events";
import type { Flow } from "../core/flow.ts";
import { PLAIN_ENGLISH } from "../core/language.ts";
import { systemClock } from "../host/clock.ts";
import { withDeadline, within } from "../host/deadline.ts";
import { callEnded, runOfCall, streamEnded } from "../runtime/streams.ts";
import { transferEnded } from "../runtime/transfers.ts";
import { Call, type CallServices } from "./call.ts";
import type { CallEvent } from "./call-event.ts";
import type {
  AfterStream,
  AnsweredBy,
  CallDetails,
  Line,
  LineListener,
  Refusal,
  Standing,
  Switchboard,
  TransferOutcome,
  Unanswered,
  Wish,
} from "./carrier.ts";
import type { Directory } from "./directory.ts";
import { Doorman } from "./doorman.ts";
import { giveUp } from "./drain.ts";
import type { CallPlan } from "./join.ts";
import { Outbound } from "./outbound.ts";

const SHUTDOWN_WAIT_MS = 10_000;
/** The caller hears nothing until the carrier has its answer. On the real clock, as the database's own limits are. */
const LOOKUP_MS = 2_000;
/** A call can lose its node before its run is stored, but one that keeps losing streams cannot reach us at all. */
const STREAMS_WITHOUT_RUN = 3;

const FULL = "MAX_CALLS is reached";

type FindFlow = (name: string) => Promise<Flow | undefined>;

interface Events {
  event: [CallEvent, CallDetails];
  /** Once for each caller who has found no room. */
  turned_away: [CallDetails, Refusal];
}

/** The calls that this process holds. */
export class Calls extends EventEmitter<Events> implements Switchboard {
  readonly outbound: Outbound;
  readonly #services: CallServices;
  readonly #directory: Directory;
  readonly #limit: number;
  readonly #unlisted: FindFlow | undefined;
  readonly #held = new Map<string, Call>();
  /** Those of them that are waiting for a stream. */
  readonly #lost = new Set<Call>();
  readonly #doorman: Doorman;
  readonly #unfinished = new Set<Promise<unknown>>();
  #forkId: string | undefined;
  /** `draining`: no new call is answered. `leaving`: no stream is taken either. */
  #phase: "open" | "draining" | "leaving" = "open";

  constructor(services: CallServices, directory: Directory, limit: number, unlisted?: FindFlow) {
    super();
    this.#services = services;
    this.#directory = directory;
    this.#limit = limit;
    this.#unlisted = unlisted;
    this.#doorman = new Doorman(services.overflow, services.clock);
    this.outbound = new Outbound(services, (work) => this.#track(work));
  }

  /** A call that is ringing takes a slot, and one that is waiting for its stream does not. */
  get count(): number {
    return this.outbound.count + this.#held.size - this.#lost.size;
  }

  get draining(): boolean {
    return this.#phase !== "open";
  }

  get hasRoom(): boolean {
    return !this.draining && this.count < this.#limit;
  }

  serves(to: string): boolean {
    return this.#directory.answering(to) !== undefined;
  }

  turnAway(call: CallDetails): Refusal {
    const flow = this.#directory.answering(call.to);
    const { refusal, fresh } = this.#doorman.decide(call, flow?.language ?? PLAIN_ENGLISH);
    if (fresh) {
      const { carrier, callId } = call;
      const overflow = refusal.overflow !== undefined;
      this.#services.log.warn({ carrier, callId, limit: this.#limit, overflow }, `Refused a call: ${FULL}.`);
      this.emit("turned_away", call, refusal);
    }
    return refusal;
  }

  /** Whether the call is live here, or is waiting for its lost stream to come back. */
  holds(carrier: string, callId: string): boolean {
    return this.#held.has(keyOf(carrier, callId));
  }

  /** For a carrier's log line, which knows only the call's id. */
  idsOf(callId: unknown): object | undefined {
    for (const call of this.#held.values()) if (call.line.details.callId === callId) return call.ids;
    return undefined;
  }

  connect(line: Line): LineListener | undefined {
    const { details } = line;
    const key = keyOf(details.carrier, details.callId);
    const log = this.#services.log.child({ carrier: details.carrier, callId: details.callId });
    // The carrier asks for another stream, which a node that is staying may get.
    if (this.#phase === "leaving") return void line.close();
    const known = this.#held.get(key);
    // The carrier may have given up a stream that still looks open from here.
    if (known && (line.serial ?? 0) > (known.line.serial ?? 0)) known.handOver();
    if (known?.lost && this.#held.has(key)) {
      this.#lost.delete(known);
      return known.resume(line);
    }
    if (this.#held.has(key)) {
      log.warn({}, "Refused a second stream for a live call.");
      return void line.close();
    }
    const found = this.#planFor(line);
    // A later stream may be of a live call, which is never turned away.
    if (typeof found === "string" && !line.serial) {
      if (found !== FULL) log.warn({}, `Refused a call: ${found}.`);
      return void this.#track(this.#refuse(line, found === FULL));
    }
    const unplanned = found === FULL ? { turnAway: (it: Line) => this.#turnLineAway(it) } : {};
    const plan = typeof found === "string" ? unplanned : found;
    const call: Call = new Call(line, plan, { ...this.#services, log }, (event) => {
      if (event.type === "ended") {
        this.#held.delete(key);
        this.#lost.delete(call);
      }
      this.emit("event", event, details);
    });
    call.onLost = () => this.#lost.add(call);
    this.#held.set(key, call);
    this.#track(call.finished);
    return call.listener;
  }

  async streamEnded(carrier: string, callId: string, serial: number): Promise<AfterStream> {
    const known = this.#held.get(keyOf(carrier, callId));
    if (known && (known.line.serial ?? 0) > serial) return "replaced";
    if (known && !known.transferring) return "wanted";
    // With the database away, the new stream is how the caller gets to be told.
    const asking = this.#tracked(streamEnded(this.#services.runtime, carrier, callId, serial));
    const found = await withDeadline(systemClock, LOOKUP_MS, "The database", asking).catch(
      () => "wanted" as const,
    );
    return found ?? (serial < STREAMS_WITHOUT_RUN ? "unstarted" : "over");
  }

  async callerHungUp(carrier: string, callId: string): Promise<void> {
    const known = this.#held.get(keyOf(carrier, callId));
    if (known) return known.end("caller_hung_up");
    return this.#tracked(callEnded(this.#services.runtime, carrier, callId, "caller_hung_up"));
  }

  transferEnded(
    carrier: string,
    callId: string,
    key: string,
    outcome: TransferOutcome | undefined,
  ): Promise<Standing | undefined> {
    return this.#tracked(transferEnded(this.#services.runtime, { carrier, callId }, key, outcome));
  }

  /** The next call takes up this fork, in place of starting a run. */
  divertNextTo(forkId: string): void {
    this.#forkId = forkId;
  }

  /** Takes no new calls, gives live ones `ms` to finish, and then hands the rest to other nodes. */
  async drain(ms: number): Promise<void> {
    const { clock, runtime } = this.#services;
    if (this.#phase === "open") this.#phase = "draining";
    await within(clock, ms, this.finished());
    this.#phase = "leaving";
    const leaving = [...this.#held.values()].map((call) => giveUp(call, runtime, clock));
    await Promise.all([...leaving, this.outbound.handOver()]);
  }

  unanswered(dialId: string, cause: Unanswered, callId: string): Promise<void> {
    return this.#tracked(this.outbound.unanswered(dialId, cause, callId));
  }

  answeredBy(dialId: string, verdict: AnsweredBy): Promise<void> {
    return this.#tracked(this.outbound.answeredBy(dialId, verdict));
  }

  /** Resolves when every call is over and journalled. */
  async finished(): Promise<void> {
    while (this.#unfinished.size > 0) await Promise.all(this.#unfinished);
  }

  async close(): Promise<void> {
    const { clock, log } = this.#services;
    this.#phase = "leaving";
    this.outbound.close();
    for (const call of this.#held.values()) call.end(call.lost ? "handed_over" : "server_stopped");
    await withDeadline(clock, SHUTDOWN_WAIT_MS, "Ending calls", this.finished()).catch(() =>
      log.error({ calls: this.#unfinished.size }, "Stopping before the end of every call was journalled."),
    );
  }

  /** Or why the call is turned away. */
  #planFor({ details, dialId, wish }: Line): CallPlan | string {
    const forkId = this.#forkId;
    this.#forkId = undefined;
    if (forkId) return { forkId };
    if (dialId) return { placed: this.outbound.answered(dialId, details.callId) };
    if (this.count >= this.#limit) return FULL;
    if (wish) return this.#wished(wish);
    const flow = this.#directory.answering(details.to);
    return flow ? { flow } : "no flow answers the dialled number";
  }

  #wished({ flow: name, forkId }: Wish): CallPlan {
    if (forkId) return { forkId };
    if (name === undefined) return { flow: this.#directory.first };
    const flow = this.#directory.named(name);
    return flow ? { flow } : { unlisted: async () => this.#unlisted?.(name) };
  }

  /** Telnyx reconnects by itself under the same serial, so even a first stream may be of a live call. */
  async #refuse(line: Line, full: boolean): Promise<void> {
    const { carrier, callId } = line.details;
    const run = await runOfCall(this.#services.runtime, carrier, callId).catch(() => undefined);
    if (full && !run) await this.#turnLineAway(line);
    else await (run && line.mayReturn ? line.close() : line.hangUp());
  }

  #turnLineAway(line: Line): Promise<void> {
    const refusal = this.turnAway(line.details);
    return line.turnAway?.(refusal) ?? line.hangUp();
  }

  /** A stop waits for it, and its failure is the webhook's to answer. */
  #tracked<T>(work: Promise<T>): Promise<T> {
    this.#track(work.catch(() => {}));
    return work;
  }

  #track(work: Promise<unknown>): void {
    this.#unfinished.add(work);
    void work.then(() => this.#unfinished.delete(work));
  }
}

function keyOf(carrier: string, callId: string): string {
  return `${carrier} ${callId}`;
}
