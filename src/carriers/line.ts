import { base64Of, type Sound } from "../audio/sound.ts";
import type { CallEvent } from "../call/call-event.ts";
import type {
  CallDetails,
  Finding,
  Line,
  LineEnd,
  LineListener,
  Refusal,
  TransferOrder,
  TransferOutcome,
  Wish,
} from "../call/carrier.ts";
import type { CarrierServices } from "./carrier.ts";
import type { Admission, Dialect } from "./dialect.ts";
import type { MediaStream, StreamListener } from "./media-stream.ts";
import { Transfer, type WaitingLine } from "./transfer.ts";

/** What a line tells the carrier's record of lines. */
export interface LineWatcher {
  /** Nothing more will happen on it. */
  finished(line: CarrierLine): void;
  /** A transfer has taken the call away for good. */
  departed(callId: string): void;
}

/** A call as the switchboard holds it. It outlives its stream only across a transfer. */
export class CarrierLine implements Line, WaitingLine, StreamListener {
  readonly details: CallDetails;
  readonly dialId?: string;
  readonly wish?: Wish;
  readonly show?: (event: CallEvent) => void;
  readonly #dialect: Dialect;
  readonly #services: CarrierServices;
  readonly #watcher: LineWatcher;
  #call: Admission;
  #stream: MediaStream | undefined;
  #listener: LineListener | undefined;
  #pending: { transfer: Transfer; resolve(outcome: TransferOutcome): void } | undefined;
  #fate: "bridged" | "gone" | undefined;
  #closed = false;

  constructor(call: Admission, dialect: Dialect, services: CarrierServices, watcher: LineWatcher) {
    this.details = call.details;
    if (call.dialId !== undefined) this.dialId = call.dialId;
    if (call.wish) this.wish = call.wish;
    if (dialect.screen) this.show = (show) => this.#send({ event: "show", show });
    this.#call = call;
    this.#dialect = dialect;
    this.#services = services;
    this.#watcher = watcher;
  }

  get call(): Admission {
    return this.#call;
  }

  get serial(): number {
    return this.#call.serial;
  }

  get mayReturn(): boolean {
    return this.#call.mayReturn;
  }

  get streaming(): boolean {
    return this.#stream !== undefined;
  }

  /** Resolves when the present stream has ended, however it does. */
  get streamClosed(): Promise<void> {
    return this.#stream?.closed ?? Promise.resolve();
  }

  get closed(): boolean {
    return this.#closed;
  }

  get pendingTransfer(): Transfer | undefined {
    return this.#pending?.transfer;
  }

  /** What a caller says or keys while a phone rings, or to whoever answers it, is not meant for the flow. */
  get #hearing(): LineListener | undefined {
    return this.#pending ? undefined : this.#listener;
  }

  /** Gives false when the switchboard turns the line away. */
  connect(): boolean {
    const listener = this.#services.switchboard.connect(this);
    if (!this.#closed) this.#listener = listener;
    return listener !== undefined;
  }

  bind(stream: MediaStream, call: Admission): void {
    this.#stream = stream;
    this.#call = call;
    stream.listener = this;
    this.#pending?.transfer.streamCame();
  }

  audio(payload: string): void {
    this.#hearing?.audio(payload);
  }

  key(key: string): void {
    this.#hearing?.key(key);
  }

  text(text: string): void {
    if (this.#dialect.screen) this.#hearing?.text(text);
  }

  markEchoed(name: string): void {
    this.#listener?.mark(name);
  }

  audioLost(): void {
    this.#listener?.audioLost();
  }

  ended(stream: MediaStream, cause: LineEnd, dropped: boolean): void {
    if (this.#stream === stream) this.streamEnded(cause, dropped);
  }

  /** From the socket, or from a webhook that knows it first. */
  streamEnded(cause: LineEnd, dropped = false): void {
    if (!this.#stream) return;
    this.#closeStream();
    // A transfer stops the stream with the same frame as a hang-up does.
    if (!this.#pending) this.#end(cause, dropped && this.#call.mayReturn);
  }

  play(audio: Sound): void {
    if (!this.#fate) this.#stream?.play(base64Of(audio));
  }

  mark(name: string): void {
    this.#send({ event: "mark", mark: { name } });
  }

  clear(): void {
    this.#send({ event: "clear" });
  }

  async transfer(order: TransferOrder): Promise<TransferOutcome> {
    if (this.#fate) return "caller_gone";
    const { otherLeg } = this.#dialect;
    if (!otherLeg || this.#pending || this.#closed || !this.#stream) return "failed";
    const transfer = new Transfer(this, order, otherLeg, this.#services);
    return new Promise((resolve) => {
      this.#pending = { transfer, resolve };
      void transfer.start();
    });
  }

  transferEnded(outcome: TransferOutcome): void {
    this.#pending?.transfer.told(outcome);
  }

  settle(finding: Finding): void {
    this.#pending?.resolve(finding === "out_of_reach" ? "caller_gone" : finding);
    this.#pending = undefined;
    if (finding !== "answered" && finding !== "out_of_reach" && finding !== "caller_gone") {
      // Its stream may have gone to another node, so only the journal can say whether to hang up.
      if (!this.#stream) this.#end("stream_lost", false);
      return;
    }
    this.#fate = finding === "caller_gone" ? "gone" : "bridged";
    this.#listener = undefined;
    this.#watcher.departed(this.details.callId);
    this.#watcher.finished(this);
  }

  close(): Promise<void> {
    return this.#release(false);
  }

  hangUp(): Promise<void> {
    return this.#release(true);
  }

  /** If the carrier does not take the order, it brings the caller back on a new stream for another try. */
  async turnAway(refusal: Refusal): Promise<void> {
    this.show?.({ type: "ended", cause: "max_calls" });
    await this.#attempt("Could not turn a caller away.", this.#dialect.turnAway?.(this.#call, refusal));
    await this.close();
  }

  #end(cause: LineEnd, mayReturn: boolean): void {
    if (cause === "caller_hung_up") this.#fate ??= "gone";
    const listener = this.#listener;
    this.#listener = undefined;
    this.#watcher.finished(this);
    listener?.ended(cause, mayReturn);
  }

  async #release(endCall: boolean): Promise<void> {
    const first = !this.#closed;
    this.#closed = true;
    this.#listener = undefined;
    if (this.#fate === "bridged") return first ? this.#leave() : undefined;
    if (endCall) {
      this.#pending?.transfer.report("caller_gone");
      await this.#attempt("Could not hang up.", this.#dialect.endCall(this.details.callId));
    }
    this.#pending?.transfer.abandon();
    this.#closeStream();
    this.#watcher.finished(this);
  }

  async #leave(): Promise<void> {
    await this.#attempt("Could not stop a bridged call's stream.", this.#dialect.leave?.(this.#call));
    this.#closeStream();
  }

  async #attempt(complaint: string, work: Promise<unknown> | undefined): Promise<void> {
    await work?.catch((error: Error) =>
      this.#services.log.error({ callId: this.details.callId, error: error.message }, complaint),
    );
  }

  #send(frame: object): void {
    if (!this.#fate) this.#stream?.send({ ...frame, ...this.#call.envelope });
  }

  #closeStream(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }
}
