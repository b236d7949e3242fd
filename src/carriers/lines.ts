import type { AfterStream, Standing, TransferOutcome } from "../call/carrier.ts";
import { Recent } from "../host/recent.ts";
import type { CarrierServices } from "./carrier.ts";
import type { Admission, Dialect } from "./dialect.ts";
import { CarrierLine, type LineWatcher } from "./line.ts";
import { Lobby } from "./lobby.ts";
import type { MediaStream } from "./media-stream.ts";

/** How many past calls or events are kept, to recognise a late or repeated webhook. */
export const REMEMBERED = 10_000;
// Above the largest MAX_CALLS, so that no live line is ever forgotten.
const MAX_LINES = 200_000;

/** One carrier's lines, where its webhooks and its streams meet. */
export class Lines {
  readonly lobby = new Lobby();
  readonly #carrier: string;
  readonly #dialect: Dialect;
  readonly #services: CarrierServices;
  readonly #live = new Recent<string, CarrierLine>(MAX_LINES);
  readonly #departed = new Recent<string, true>(REMEMBERED);
  readonly #givenUp = new Recent<string, true>(REMEMBERED);
  readonly #watcher: LineWatcher = {
    finished: (line) => {
      if (this.#live.get(line.details.callId) === line) this.#live.delete(line.details.callId);
    },
    departed: (callId) => void this.#departed.set(callId, true),
  };

  constructor(carrier: string, dialect: Dialect, services: CarrierServices) {
    this.#carrier = carrier;
    this.#dialect = dialect;
    this.#services = services;
  }

  get(callId: string): CarrierLine | undefined {
    return this.#live.get(callId);
  }

  /** Whether a transfer has ended our part in the call, which must then be neither streamed nor hung up. */
  hasDeparted(callId: string): boolean {
    return this.#departed.has(callId);
  }

  /** What is to be done now that stream `serial` has ended, whichever node had it. */
  async after(callId: string, serial: number): Promise<AfterStream> {
    if (this.hasDeparted(callId)) return "transferred";
    if (this.get(callId)?.closed) return "over";
    const next = await this.#services.switchboard.streamEnded(this.#carrier, callId, serial);
    // This much is known even while the database is away.
    return next === "wanted" && this.get(callId)?.pendingTransfer?.ringing ? "ringing" : next;
  }

  /** A callback's word on a transfer. If it is ringing here, its line is told even when the journal cannot be. */
  async transferEnded(
    callId: string,
    key: string,
    outcome: TransferOutcome | undefined,
  ): Promise<Standing | undefined> {
    let standing: Standing | undefined;
    try {
      standing = await this.#services.switchboard.transferEnded(this.#carrier, callId, key, outcome);
      return standing;
    } finally {
      const transfer = this.get(callId)?.pendingTransfer;
      const first = standing?.outcome ?? outcome;
      if (first && transfer?.key === key) transfer.told(first);
    }
  }

  /** Gives a stream to the line that is waiting for it, or else to the switchboard as a new line. */
  attach(stream: MediaStream, call: Admission): void {
    const { callId } = call.details;
    const present = this.get(callId);
    if (present?.pendingTransfer || this.hasDeparted(callId)) {
      // The old stream's `stop` may still be on its way.
      if (present && present.serial < call.serial) present.streamEnded("stream_lost");
      if (present && !present.streaming && !present.closed) present.bind(stream, call);
      else stream.close();
      return;
    }
    const line = new CarrierLine(call, this.#dialect, this.#services, this.#watcher);
    line.bind(stream, call);
    if (line.connect() && !line.closed) this.#live.set(callId, line);
  }

  /** For a call whose stream cannot be used. */
  hangUp(call: Admission): Promise<void> {
    const { callId } = call.details;
    if (this.hasDeparted(callId)) return Promise.resolve();
    return (this.get(callId) ?? new CarrierLine(call, this.#dialect, this.#services, this.#watcher)).hangUp();
  }

  /** Ends a call whose stream cannot be brought back. The carrier's report of that is not the caller's doing. */
  giveUp(callId: string): Promise<void> {
    this.#givenUp.set(callId, true);
    return this.#dialect.endCall(callId);
  }

  /** The carrier says that the call is over. During a transfer, the switchboard learns it from the outcome. */
  async callEnded(callId: string): Promise<void> {
    this.get(callId)?.pendingTransfer?.report("caller_gone");
    if (this.hasDeparted(callId) || this.#givenUp.has(callId)) return;
    await this.#services.switchboard.callerHungUp(this.#carrier, callId);
  }
}
