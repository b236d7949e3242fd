import { Memo } from "./memo.ts";
import type { Move } from "./moves.ts";
import type { Visit } from "./visit.ts";

interface Known {
  /** Nothing if the move was refused. */
  example: Visit | undefined;
  /** The fields whose values after the step are the example's. The rest stay as they were. */
  settled: readonly string[];
}

/** Steps that have been taken. A move goes the same way from any run that agrees in all that its step read. */
export class Shortcuts {
  readonly #byMove = new WeakMap<Move, Memo<Known>>();

  note(
    from: Visit,
    move: Move,
    to: Visit | undefined,
    read: ReadonlySet<string>,
    written: Iterable<string>,
  ): void {
    const memo = this.#byMove.get(move) ?? new Memo();
    this.#byMove.set(move, memo);
    memo.set(from.fingerprint, read, { example: to, settled: to ? [...read, ...written] : [] });
  }

  /** Undefined if the step has yet to be taken. */
  follow(visit: Visit, move: Move, detours: number): { next: Visit | undefined } | undefined {
    const known = this.#byMove.get(move)?.get(visit.fingerprint);
    if (!known?.example) return known && { next: undefined };
    const { example, settled } = known;
    const fields = { ...visit.fingerprint.fields };
    for (const field of settled) fields[field] = example.fingerprint.fields[field];
    const fingerprint = { control: example.fingerprint.control, fields };
    return { next: { ...example, from: { visit, move }, detours, fingerprint, snapshot: undefined } };
  }
}
