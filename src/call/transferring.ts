import { USUAL_RING_MS } from "../core/call-control.ts";
import type { Log } from "../host/log.ts";
import { ringingFact, rungIn } from "../runtime/ringing.ts";
import type { JournalEntry } from "../runtime/run.ts";
import { transferFact } from "../runtime/streams.ts";
import { causeAfter } from "../runtime/transfers.ts";
import type { Line, TransferOutcome } from "./carrier.ts";
import type { Parts } from "./parts.ts";

/** A call's side of its transfers. Any node may journal an outcome, and the line is then told of it. */
export class Transferring {
  /** The caller is back on the line, and waits while the outcome is being stored. */
  returned = false;
  readonly #parts: Parts;
  readonly #log: Log;
  /** The key of the transfer that has been rung, here or by another node, and has no outcome yet. */
  #open: string | undefined;
  #outcome: TransferOutcome | undefined;
  #line: Line | undefined;

  constructor(parts: Parts, past: readonly JournalEntry[], log: Log) {
    const rung = rungIn(past);
    this.#parts = parts;
    this.#log = log;
    this.#outcome = rung?.outcome;
    if (!rung?.outcome) this.#open = rung?.key;
  }

  /** A transfer has the call, so nothing is to be said. */
  get underWay(): boolean {
    return this.#open !== undefined || causeAfter(this.#outcome) !== undefined;
  }

  stepped({ input, verdict }: JournalEntry): void {
    if (input.kind !== "transfer" || (!verdict.accepted && verdict.reason === "superseded")) return;
    const { floor } = this.#parts;
    floor.transferTurn = floor.correlationId;
    if (input.key !== this.#open) return;
    this.#open = undefined;
    this.#outcome = input.outcome;
    this.#line?.transferEnded?.(input.outcome);
  }

  /** Gives the cause with which the call is to end. With none, it must attach its stream again, and go on. */
  async transfer(line: Line, over: () => boolean): Promise<string | undefined> {
    const { run, floor } = this.#parts;
    const order = floor.view.parting?.kind === "transfer" ? floor.view.parting : undefined;
    const rung = this.#open !== undefined;
    const key = this.#open ?? order?.key;
    if (!key || causeAfter(this.#outcome)) return causeAfter(this.#outcome);
    const { to = "", ringMs = USUAL_RING_MS, target } = order ?? {};
    const { verdict } = await run.send(ringingFact(key, ringMs, floor.correlationId));
    if (!verdict.accepted || over() || (rung && !this.#open)) return undefined;

    this.#open = key;
    this.#line = line;
    // The run may have moved on while that was being stored.
    const { parting } = run.snapshot;
    const wanted = rung || (parting?.kind === "transfer" && parting.key === key);
    const outcome = wanted ? await line.transfer({ key, to, ringMs, rung }) : "failed";
    if (over()) return undefined;
    this.#log.info({ target, outcome }, "A transfer ended.");
    const cause = causeAfter(outcome);
    if (cause || !this.#open) return cause;
    this.returned = true;
    this.#parts.deadAir.restart();
    this.#parts.wake();
    await run.record(transferFact(key, outcome, floor.correlationId)).finally(() => {
      this.returned = false;
    });
    return undefined;
  }
}

/** What came before a transfer was played to its end before the phone rang. */
export function sinceTransfer(journal: readonly JournalEntry[]): readonly JournalEntry[] {
  const outcome = journal.findLastIndex(
    ({ input, verdict }) => verdict.accepted && input.kind === "transfer",
  );
  return journal.slice(Math.max(0, outcome));
}

/** The latest stream is the first since a transfer failed, so to the caller the line has not dropped. */
export function backFromTransfer(journal: readonly JournalEntry[]): boolean {
  const since = sinceTransfer(journal).filter(({ verdict }) => verdict.accepted);
  return (
    since[0]?.input.kind === "transfer" && since.filter(({ input }) => input.kind === "attach").length === 1
  );
}
