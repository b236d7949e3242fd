import { EventEmitter } from "node:events";
import { withDeadline } from "../host/deadline.ts";
import { Call, type CallPlan, type CallServices } from "./call.ts";
import type { CallEvent } from "./call-event.ts";
import type { AnsweredBy, CallDetails, Line, LineListener, Switchboard, Unanswered } from "./carrier.ts";
import type { Directory } from "./directory.ts";
import { Outbound } from "./outbound.ts";

const SHUTDOWN_WAIT_MS = 10_000;

/** The calls that this process holds. */
export class Calls extends EventEmitter<{ event: [CallEvent, CallDetails] }> implements Switchboard {
  readonly outbound: Outbound;
  readonly #services: CallServices;
  readonly #directory: Directory;
  readonly #limit: number;
  readonly #held = new Map<string, Call>();
  readonly #unfinished = new Set<Promise<void>>();
  #closed = false;

  constructor(services: CallServices, directory: Directory, limit: number) {
    super();
    this.#services = services;
    this.#directory = directory;
    this.#limit = limit;
    this.outbound = new Outbound(services, (work) => this.#track(work));
  }

  /** A call that is ringing takes a slot, and one that is waiting for its stream does not. */
  get count(): number {
    return this.outbound.count + [...this.#held.values()].filter(({ lost }) => !lost).length;
  }

  get draining(): boolean {
    return this.#closed;
  }

  get hasRoom(): boolean {
    return !this.#closed && this.count < this.#limit;
  }

  serves(to: string): boolean {
    return this.#directory.answering(to) !== undefined;
  }

  holds(carrier: string, callId: string): boolean {
    return this.#held.has(keyOf(carrier, callId));
  }

  connect(line: Line): LineListener | undefined {
    const { details, dialId } = line;
    const key = keyOf(details.carrier, details.callId);
    const log = this.#services.log.child({ carrier: details.carrier, callId: details.callId });
    const known = this.#held.get(key);
    if (known?.lost) return known.resume(line);
    if (known) {
      log.warn({}, "Refused a second stream for a live call.");
      return void line.close();
    }
    const plan = this.#planFor(line);
    if (typeof plan === "string") {
      log.warn({ limit: this.#limit }, `Refused a call: ${plan}.`);
      return void line.hangUp();
    }
    const call = new Call(line, plan, { ...this.#services, log }, (event) => {
      if (event.type === "ended") this.#held.delete(key);
      this.emit("event", event, details);
    });
    this.#held.set(key, call);
    this.#track(call.finished.then(() => this.outbound.forget(dialId ?? "")));
    return call.listener;
  }

  callerHungUp(carrier: string, callId: string): void {
    this.#held.get(keyOf(carrier, callId))?.end("caller_hung_up");
  }

  unanswered(dialId: string, cause: Unanswered): void {
    this.outbound.giveUp(dialId, cause, false);
  }

  answeredBy(dialId: string, verdict: AnsweredBy): void {
    this.outbound.answeredBy(dialId, verdict);
  }

  /** Resolves when every call so far is over and journalled. */
  async finished(): Promise<void> {
    await Promise.all(this.#unfinished);
  }

  async close(): Promise<void> {
    const { clock, log } = this.#services;
    this.#closed = true;
    this.outbound.close();
    for (const call of this.#held.values()) call.end("server_stopped");
    await withDeadline(clock, SHUTDOWN_WAIT_MS, "Ending calls", this.finished()).catch(() =>
      log.error({ calls: this.#unfinished.size }, "Stopping before the end of every call was journalled."),
    );
  }

  /** Or why the call is turned away. */
  #planFor({ details, dialId }: Line): CallPlan | string {
    if (dialId) return this.outbound.answered(dialId) ?? "this server did not place it, or has given it up";
    if (!this.hasRoom) return "MAX_CALLS is reached";
    // The page has no number to dial.
    const flow =
      details.carrier === "browser" ? this.#directory.flows[0] : this.#directory.answering(details.to);
    return flow ? { flow } : "no flow answers the dialled number";
  }

  #track(work: Promise<void>): void {
    this.#unfinished.add(work);
    void work.then(() => this.#unfinished.delete(work));
  }
}

function keyOf(carrier: string, callId: string): string {
  return `${carrier} ${callId}`;
}
