import type { Cancel, Clock } from "../host/clock.ts";
import type { JournalEntry, Run } from "../runtime/run.ts";
import { attach } from "../runtime/streams.ts";
import type { Conversation } from "./conversation.ts";
import type { Tether } from "./tether.ts";

/** A stream that is still sending this long after it was said to have ended has not. */
const DOUBT_MS = 4_000;

export interface AttachmentListener {
  transferring(): boolean;
  end(cause: string): void;
  wake(): void;
}

/** Keeps the journal's word on who has a call in step with the stream that this process has. */
export class Attachment {
  /** The journal has yet to be told of the present stream. `unnoticed`: the caller has missed nothing. */
  owed: "broken" | "unnoticed" | undefined;
  readonly #tether: Tether;
  readonly #clock: Clock;
  readonly #call: AttachmentListener;
  readonly #cancels: Cancel[] = [];
  #closed = false;

  constructor(tether: Tether, clock: Clock, call: AttachmentListener) {
    this.#tether = tether;
    this.#clock = clock;
    this.#call = call;
  }

  /** Acts on what other nodes store about the call. */
  follow(run: Run): void {
    this.#cancels.push(run.subscribe((entry) => this.#stepped(run, entry)));
    void run.gone.then(() => this.#call.end(this.#tether.line.mayReturn ? "handed_over" : "server_error"));
  }

  /** `forked`: a fork counts on from the streams of the call that it was copied from. */
  async renew(conversation: Conversation, forked: boolean): Promise<void> {
    const { run } = conversation;
    const broken = this.owed === "broken";
    this.owed = undefined;
    await run.refresh();
    if (this.#closed) return;
    const { serial = 0 } = forked ? run.snapshot : this.#tether.line;
    if (!(await attach(run, serial))) return this.#call.end("duplicate");
    if (broken) conversation.resume();
  }

  close(): void {
    this.#closed = true;
    for (const cancel of this.#cancels) cancel();
  }

  #stepped(run: Run, { input, verdict }: JournalEntry): void {
    if (!run.holdsCall) this.#call.end("taken_over");
    if (!verdict.accepted) return;
    if (input.kind === "hangup") this.#call.end(input.cause);
    if (input.kind !== "lost" || this.#closed || this.#tether.lost || this.#call.transferring()) return;
    // This node was taken for dead, and must claim its call before the grace is over.
    if (input.source === "server") this.owed = "broken";
    // Telnyx reconnects by itself under the same serial, so the news may be of this stream's forerunner.
    else this.#cancels.push(this.#clock.after(DOUBT_MS, () => this.#reclaim(run)));
  }

  #reclaim(run: Run): void {
    if (this.#tether.streaming && run.snapshot.graceEndsAt !== undefined) this.owed ??= "unnoticed";
    this.#call.wake();
  }
}
