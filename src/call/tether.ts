import { bytesOf, type Sound } from "../audio/sound.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import { RECONNECT_GRACE_MS } from "../runtime/streams.ts";
import type { Line, LineEnd, LineListener } from "./carrier.ts";
import { type CallerListener, LineInput } from "./line-input.ts";

/** A stream that has sent nothing for longer may have been replaced, with its socket still open here. */
const FRESH_MS = 3_000;
const MAX_EARLY_INPUTS = 1_000;

/** Is told of the agent's audio as it goes to the line. */
export interface Tap {
  play(audio: Uint8Array): void;
  clear?(): void;
}

export interface TetherListener extends Pick<LineListener, "mark" | "audioLost"> {
  /** The stream has dropped. False if the call has nothing to come back to. */
  lost(): boolean;
  ended(cause: LineEnd): void;
}

/** A call's hold on its line, which may drop and be replaced. Only the latest line is heard or spoken to. */
export class Tether {
  readonly taps: Tap[] = [];
  /** Set while a turn of the caller waits for its answer. */
  atNextSound: (() => void) | undefined;
  readonly #clock: Clock;
  readonly #listener: TetherListener;
  /** What the line sent while the run was being stored. */
  readonly #early: ((caller: CallerListener) => void)[] = [];
  #line: Line;
  #input: LineInput | undefined;
  #caller: CallerListener | undefined;
  #cancelGrace: Cancel | undefined;
  #closed = false;

  constructor(line: Line, clock: Clock, listener: TetherListener) {
    this.#line = line;
    this.#clock = clock;
    this.#listener = listener;
  }

  get line(): Line {
    return this.#line;
  }

  /** The stream has dropped, and may yet come back. */
  get lost(): boolean {
    return this.#cancelGrace !== undefined;
  }

  get streaming(): boolean {
    return !this.lost && this.#clock.now() - (this.#input?.heardAt ?? -Infinity) < FRESH_MS;
  }

  play(audio: Sound): void {
    this.#line.play(audio);
    this.atNextSound?.();
    for (const tap of this.taps) tap.play(bytesOf(audio));
  }

  mark(name: string): void {
    this.#line.mark(name);
  }

  clear(): void {
    this.#line.clear();
    for (const tap of this.taps) tap.clear?.();
  }

  open(caller: CallerListener): void {
    this.#caller = caller;
    if (this.#input) this.#input.caller = caller;
    for (const input of this.#early.splice(0)) if (!this.#closed) input(caller);
  }

  listenTo(line: Line): LineListener {
    this.#cancelGrace?.();
    this.#cancelGrace = undefined;
    this.#line = line;
    this.#input?.close();
    const input = new LineInput(this.#clock, {
      early: (it) => this.#early.length < MAX_EARLY_INPUTS && this.#early.push(it),
      mark: (name) => this.#listener.mark(name),
      audioLost: () => this.#listener.audioLost(),
      ended: (cause, mayReturn) => this.#ended(cause, mayReturn),
    });
    input.caller = this.#caller;
    if (this.#closed) input.close();
    this.#input = input;
    return input;
  }

  /** Closes the stream as if it had dropped. */
  drop(): void {
    if (this.lost || this.#closed) return;
    this.#ended("stream_lost", true);
    if (!this.#closed) void this.#line.close();
  }

  close(): void {
    this.#closed = true;
    this.#input?.close();
    this.#cancelGrace?.();
  }

  #ended(cause: LineEnd, mayReturn = false): void {
    if (mayReturn) {
      this.#input?.close();
      this.#cancelGrace = this.#clock.after(RECONNECT_GRACE_MS, () => this.#listener.ended(cause));
      if (this.#listener.lost()) return;
    }
    this.#listener.ended(cause);
  }
}
