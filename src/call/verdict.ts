import { epochOf } from "../core/snapshot.ts";
import type { Cancel } from "../host/clock.ts";
import { verdictFact } from "../runtime/dials.ts";
import type { JournalEntry } from "../runtime/run.ts";
import type { Parts } from "./parts.ts";

/** From the run's start. Longer than a carrier's own limit on listening to a voicemail's greeting. */
export const VERDICT_WAIT_MS = 65_000;

/** Whether a person or a voicemail took a placed call. Any node may journal it, and the first word stands. */
export class Verdict {
  readonly close: Cancel = () => {};
  readonly #parts: Parts;
  readonly #abandonTurn: () => void;
  #open: boolean;

  constructor(parts: Parts, past: readonly JournalEntry[], awaited: boolean, abandonTurn: () => void) {
    const { floor, clock, wake } = parts;
    const known = past.find(({ input }) => input.kind === "answered_by");
    const leftMs = (past[0]?.input.at ?? 0) + VERDICT_WAIT_MS - clock.now();
    this.#parts = parts;
    this.#abandonTurn = abandonTurn;
    this.#open = awaited && !known;
    if (known && isVoicemail(known)) floor.answeredBy = "voicemail";
    if (!this.#open || leftMs <= 0) return;
    floor.answeredBy = "pending";
    this.close = clock.after(leftMs, () => {
      if (floor.answeredBy === "pending") floor.answeredBy = undefined;
      wake();
    });
  }

  /** Before the floor takes the step, since the step's own lines must be kept. */
  stepped(entry: JournalEntry): void {
    const { floor, run, speaking } = this.#parts;
    const { input, commands } = entry;
    if (input.kind === "answered_by") {
      this.#open = false;
      floor.answeredBy = isVoicemail(entry) ? "voicemail" : undefined;
      if (!floor.answeredBy) return;
      // What was being said over the greeting is of no use to whoever plays the message back.
      this.#abandonTurn();
      speaking.interrupt();
      floor.lines.length = 0;
    }
    // Detection can take a long hello for a recording, but no recording presses keys or gives consent.
    if (this.#open && (input.source === "keypad" || commands.some(({ kind }) => kind === "grant_consent"))) {
      this.#open = false;
      const fact = verdictFact("person", floor.correlationId, "The caller has acted as only a person can.");
      void run.report({ ...fact, epoch: epochOf(run.snapshot) });
    }
  }
}

function isVoicemail({ input }: JournalEntry): boolean {
  return input.kind === "answered_by" && input.verdict === "voicemail";
}
