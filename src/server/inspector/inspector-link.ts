import { WebSocket } from "ws";
import { messageOf } from "../../core/errors.ts";
import type { Cancel, Clock } from "../../host/clock.ts";
import type { Log } from "../../host/log.ts";
import { Recent } from "../../host/recent.ts";
import type { Report } from "./inspection-events.ts";

export const MAX_WAITING = 1_000;
const MAX_WAITING_LENGTH = 8_000_000;
export const RECONNECT_MS = 2_000;
/** For a connection to open, and for it to take one step. */
export const PATIENCE_MS = 10_000;
/** A run that has been forgotten is only announced again. */
const REMEMBERED_RUNS = 10_000;

const lengthOf = ({ messages }: Report): number => messages.reduce((sum, it) => sum + it.length, 0);

/**
 * The connection to an inspector server. The client in @statelyai/inspect is not used, as it buffers without
 * bound for a slow server, stays away after one has closed, and cannot be stopped while it retries.
 */
export class InspectorLink {
  readonly #url: string;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #waiting: Report[] = [];
  readonly #announced = new Recent<string, true>(REMEMBERED_RUNS);
  #waitingLength = 0;
  #dropped = 0;
  #socket: WebSocket | undefined;
  #sending = false;
  #warned = false;
  /** Of the one thing that is being waited for: the connection, a write or the next try. */
  #cancel: Cancel = () => {};

  constructor(url: string, clock: Clock, log: Log) {
    this.#url = url;
    this.#clock = clock;
    this.#log = log;
    this.#connect();
  }

  /** Never waits. When too much is waiting, the oldest is dropped. */
  send(report: Report): void {
    this.#waiting.push(report);
    this.#waitingLength += lengthOf(report);
    while (this.#waiting.length > MAX_WAITING || this.#waitingLength > MAX_WAITING_LENGTH) {
      this.#takeOldest();
      this.#dropped += 1;
    }
    this.#flush();
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#cancel();
    socket?.terminate();
  }

  #takeOldest(): Report | undefined {
    const report = this.#waiting.shift();
    if (report) this.#waitingLength -= lengthOf(report);
    return report;
  }

  #after(ms: number, then: () => void): void {
    this.#cancel();
    this.#cancel = this.#clock.after(ms, then);
  }

  #connect(): void {
    const socket = new WebSocket(this.#url, { perMessageDeflate: false });
    let cause = "It closed the connection.";
    this.#socket = socket;
    this.#after(PATIENCE_MS, () => socket.terminate());
    socket.on("error", (error) => {
      cause = messageOf(error);
    });
    socket.on("open", () => {
      this.#cancel();
      this.#announced.clear();
      this.#sending = false;
      this.#warned = false;
      this.#log.info({}, "Connected to the inspector.");
      this.#flush();
    });
    socket.on("close", () => {
      if (this.#socket !== socket) return;
      if (!this.#warned)
        this.#log.warn({ error: cause }, "The inspector at INSPECT_URL is away. Trying again.");
      this.#warned = true;
      this.#after(RECONNECT_MS, () => this.#connect());
    });
  }

  /** One step at a time, so that what a slow server has not taken waits here, where it has a bound. */
  #flush(): void {
    const socket = this.#socket;
    if (this.#sending || socket?.readyState !== WebSocket.OPEN) return;
    const report = this.#takeOldest();
    if (!report) {
      if (this.#dropped > 0) this.#log.warn({ steps: this.#dropped }, "The inspector has missed some steps.");
      this.#dropped = 0;
      return;
    }
    const messages = this.#announced.has(report.runId)
      ? report.messages
      : [report.actor(), ...report.messages];
    this.#announced.set(report.runId, true);
    this.#sending = true;
    this.#after(PATIENCE_MS, () => socket.terminate());
    const written = (error?: Error): void => {
      if (error || this.#socket !== socket || socket.readyState !== WebSocket.OPEN) return;
      this.#cancel();
      this.#sending = false;
      this.#flush();
    };
    for (const [at, message] of messages.entries())
      socket.send(message, at === messages.length - 1 ? written : undefined);
  }
}
