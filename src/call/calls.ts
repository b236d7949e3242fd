import { EventEmitter } from "node:events";
import { withDeadline } from "../host/deadline.ts";
import { Call, type CallServices } from "./call.ts";
import type { CallEvent } from "./call-event.ts";
import type { CallDetails, Line, LineListener, Switchboard } from "./carrier.ts";

const SHUTDOWN_WAIT_MS = 10_000;

/** The calls that this process holds. */
export class Calls extends EventEmitter<{ event: [CallEvent, CallDetails] }> implements Switchboard {
  readonly #services: CallServices;
  readonly #limit: number;
  readonly #live = new Map<string, Call>();
  readonly #unfinished = new Set<Promise<void>>();
  #closed = false;

  constructor(services: CallServices, limit: number) {
    super();
    this.#services = services;
    this.#limit = limit;
  }

  get count(): number {
    return this.#live.size;
  }

  get hasRoom(): boolean {
    return !this.#closed && this.#live.size < this.#limit;
  }

  connect(line: Line): LineListener | undefined {
    const { details } = line;
    const key = keyOf(details.carrier, details.callId);
    const log = this.#services.log.child({ carrier: details.carrier, callId: details.callId });
    if (this.#live.has(key)) {
      log.warn({}, "Refused a second stream for a live call.");
      return void line.close();
    }
    if (!this.hasRoom) {
      log.warn({ limit: this.#limit }, "Refused a call: MAX_CALLS is reached.");
      return void line.hangUp();
    }
    const call = new Call(line, { ...this.#services, log }, (event) => {
      if (event.type === "ended") this.#live.delete(key);
      this.emit("event", event, details);
    });
    this.#live.set(key, call);
    this.#unfinished.add(call.finished);
    void call.finished.then(() => this.#unfinished.delete(call.finished));
    return call.listener;
  }

  callerHungUp(carrier: string, callId: string): void {
    this.#live.get(keyOf(carrier, callId))?.end("caller_hung_up");
  }

  /** Resolves when every call so far is over and journalled. */
  async finished(): Promise<void> {
    await Promise.all(this.#unfinished);
  }

  async close(): Promise<void> {
    const { clock, log } = this.#services;
    this.#closed = true;
    for (const call of this.#live.values()) call.end("server_stopped");
    await withDeadline(clock, SHUTDOWN_WAIT_MS, "Ending calls", this.finished()).catch(() =>
      log.error({ calls: this.#unfinished.size }, "Stopping before the end of every call was journalled."),
    );
  }
}

function keyOf(carrier: string, callId: string): string {
  return `${carrier} ${callId}`;
}
