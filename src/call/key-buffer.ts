import type { Walk } from "../core/key-walk.ts";
import { type KeyReading, readKeys } from "../core/keypad.ts";
import type { View } from "../core/view.ts";
import type { Cancel, Clock } from "../host/clock.ts";

export const KEY_PAUSE_MS = 3_000;
/** After a full length, so that 67890 is refused as five digits and not taken as 6789. */
export const FULL_ENTRY_MS = 700;
const MAX_KEYS = 64;

export interface KeyEntry {
  keys: string;
  reading: Exclude<KeyReading, { kind: "unfinished" }>;
}

/** Gathers key presses into entries. `#`, a full length or a pause completes one. */
export class KeyBuffer {
  readonly #clock: Clock;
  readonly #onPause: () => void;
  readonly #walk: () => Walk;
  #keys = "";
  #pressedAt = 0;
  #quietMs = 0;
  #timers: Cancel[] = [];
  /** Set while the rest of an abandoned entry is being dropped. */
  #cancelDropping: Cancel | undefined;

  constructor(clock: Clock, onPause: () => void, walk: () => Walk) {
    this.#walk = walk;
    this.#clock = clock;
    this.#onPause = onPause;
  }

  get empty(): boolean {
    return this.#keys === "";
  }

  /** When the keying ended: at the last key, or after the pause that has followed it. */
  get ended(): { at: number; pauseMs?: number } {
    return { at: this.#pressedAt + this.#quietMs, pauseMs: this.#quietMs || undefined };
  }

  /** False when the key means nothing at all, like a `#` after an entry that was already complete. */
  press(key: string): boolean {
    if (this.#cancelDropping) {
      this.#drop(key !== "#");
      return false;
    }
    if (key === "#" && (this.empty || this.#keys.endsWith("#"))) return false;
    if (this.#keys.length >= MAX_KEYS) return false;
    const keys = this.#keys + key;
    this.clear();
    this.#keys = keys;
    this.#pressedAt = this.#clock.now();
    this.#timers = [FULL_ENTRY_MS, KEY_PAUSE_MS].map((ms) =>
      this.#clock.after(ms, () => {
        this.#quietMs = ms;
        this.#onPause();
      }),
    );
    return true;
  }

  /** The first entry that is complete under this view. */
  peek(view: View): KeyEntry | undefined {
    const [typed = ""] = this.#keys.split("#");
    for (let length = 1; length <= typed.length; length++) {
      const keys = typed.slice(0, length);
      let reading = readKeys(view, keys, false, this.#walk());
      if (reading.kind === "unfinished" && length === typed.length) {
        const paused = this.#quietMs >= (reading.full ? FULL_ENTRY_MS : KEY_PAUSE_MS);
        if (paused || this.#keys.includes("#")) reading = readKeys(view, keys, true, this.#walk());
      }
      if (reading.kind !== "unfinished") return { keys, reading };
    }
    return undefined;
  }

  consume({ keys }: KeyEntry): void {
    this.#keys = this.#keys.slice(keys.length).replace(/^#/, "");
    if (this.empty) this.clear();
  }

  /** Forgets what was keyed. The rest of an unfinished entry is dropped too, lest 250 be taken as 50. */
  abandon(view: View): void {
    const unfinished = !this.empty && !this.peek(view);
    this.clear();
    if (unfinished) this.#drop(true);
  }

  /** Drops a key, and the rest of its entry. */
  ignore(key: string): void {
    this.#drop(key !== "#");
  }

  close(): void {
    this.clear();
    this.#drop(false);
  }

  #drop(more: boolean): void {
    this.#cancelDropping?.();
    this.#cancelDropping = more ? this.#clock.after(KEY_PAUSE_MS, () => this.#drop(false)) : undefined;
  }

  clear(): void {
    this.#keys = "";
    this.#quietMs = 0;
    for (const cancel of this.#timers.splice(0)) cancel();
  }
}
