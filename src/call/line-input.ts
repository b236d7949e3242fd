import type { Clock } from "../host/clock.ts";
import type { LineEnd, LineListener } from "./carrier.ts";

export type CallerListener = Pick<LineListener, "audio" | "key" | "text">;

export interface InputListener extends Pick<LineListener, "mark" | "audioLost" | "ended"> {
  /** Something has come from the caller before there is anyone to hear it. */
  early(input: (caller: CallerListener) => void): void;
}

/** What one line sends to its call, until that line is lost or replaced. */
export class LineInput implements LineListener {
  caller: CallerListener | undefined;
  #open = true;
  #heardAt: number;
  readonly #clock: Clock;
  readonly #listener: InputListener;

  constructor(clock: Clock, listener: InputListener) {
    this.#clock = clock;
    this.#listener = listener;
    this.#heardAt = clock.now();
  }

  get heardAt(): number {
    return this.#heardAt;
  }

  /** As `#pass`, without a look-up by name for each frame. */
  audio(payload: string): void {
    if (!this.caller) this.#pass("audio", payload);
    else if (this.#heard()) this.caller.audio(payload);
  }

  key(key: string): void {
    this.#pass("key", key);
  }

  text(text: string): void {
    this.#pass("text", text);
  }

  mark(name: string): void {
    if (this.#heard()) this.#listener.mark(name);
  }

  audioLost(): void {
    if (this.#heard()) this.#listener.audioLost();
  }

  ended(cause: LineEnd, mayReturn?: boolean): void {
    if (this.#heard()) this.#listener.ended(cause, mayReturn);
  }

  close(): void {
    this.#open = false;
  }

  #pass(kind: keyof CallerListener, value: string): void {
    if (!this.#heard()) return;
    if (this.caller) this.caller[kind](value);
    else this.#listener.early((caller) => caller[kind](value));
  }

  #heard(): boolean {
    if (this.#open) this.#heardAt = this.#clock.now();
    return this.#open;
  }
}
