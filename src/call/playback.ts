import { BYTES_PER_MS, MULAW_SILENCE } from "../audio/g711.ts";
import { byteLengthOf, bytesOf, type Sound } from "../audio/sound.ts";
import { Alarm } from "../host/alarm.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import type { Line } from "./carrier.ts";

const FRAME_BYTES = 20 * BYTES_PER_MS;
// A mark follows each chunk, so this bounds the error in what counts as played.
const CHUNK_BYTES = 500 * BYTES_PER_MS;
// Shorter pieces share a mark, as each mark costs a message each way. Their audio is sent at once all the same.
const MARKED_MS = 200;
const MARKED_BYTES = MARKED_MS * BYTES_PER_MS;
const MAX_QUEUED_MS = 5 * 60_000;
const MARK_GRACE_MS = 3_000;
const NO_AUDIO = new Uint8Array(0);

/** An item that the caller did not hear to its end. */
export interface Cut {
  itemId: string;
  playedMs: number;
}

/** An item that has run out. */
export interface Playout {
  startedAt: number;
  endedAt: number;
  /** All of it was sent, and the carrier echoed its last mark with no clear in between. */
  proven: boolean;
}

interface Item {
  id: string;
  /** Bytes that were given for it, without padding. */
  length: number;
  confirmed: number;
  /** Less than a frame, which waits for more. */
  rest: Uint8Array;
  finished: boolean;
  doubted: boolean;
  startedAt?: number;
  onPlayed?: (playout: Playout) => void;
}

interface Chunk {
  /** The last chunk has none while it may still grow. */
  mark?: string;
  item: Item;
  length: number;
}

/** Sends the agent's audio, and knows from the carrier's marks how much of it has played. */
export class Playback {
  readonly #line: Pick<Line, "play" | "mark" | "clear">;
  readonly #clock: Clock;
  readonly #onIdle: () => void;
  readonly #runOut: Alarm;
  readonly #items = new Map<string, Item>();
  #queue: Chunk[] = [];
  #queuedBytes = 0;
  #headStartedAt = 0;
  #runsOutAt = 0;
  #lastMark = 0;
  /** Short pieces that come just in time would have the alarm wake for each. */
  #slackMs = 0;
  #cancelGrace: Cancel | undefined;

  /** `onOverdue`: the line has gone quiet by the clock, although no mark has said so. */
  constructor(
    line: Pick<Line, "play" | "mark" | "clear">,
    clock: Clock,
    onIdle: () => void,
    onOverdue: () => void = () => {},
  ) {
    this.#line = line;
    this.#clock = clock;
    this.#onIdle = onIdle;
    this.#runOut = new Alarm(clock, () => {
      this.#cancelGrace = clock.after(MARK_GRACE_MS, () => {
        this.doubt();
        this.#confirm(this.#queue.length);
      });
      this.#mark();
      onOverdue();
    });
  }

  get playing(): boolean {
    return this.#queue.length > 0;
  }

  /** When the audio sent so far ends by the clock. Its last mark may come much later, or never. */
  get runsOutAt(): number {
    return this.#runsOutAt;
  }

  /** Unlike `playing`, this is false while a mark is overdue. */
  get sounding(): boolean {
    return this.playing && this.#clock.now() < this.#runsOutAt;
  }

  /** The item that the caller is hearing. */
  get current(): string | undefined {
    return this.#queue[0]?.item.id;
  }

  write(itemId: string, audio: Sound): void {
    const length = byteLengthOf(audio);
    const item = this.#items.get(itemId) ?? this.#begin(itemId);
    if ((this.#queuedBytes + length) / BYTES_PER_MS > MAX_QUEUED_MS) {
      item.doubted = true;
      return;
    }
    item.length += length;
    const fits = item.rest.length === 0 && length > 0 && length <= CHUNK_BYTES && length % FRAME_BYTES === 0;
    if (fits) this.#send(item, audio, length);
    else this.#cut(item, bytesOf(audio));
  }

  #begin(id: string): Item {
    const item = { id, length: 0, confirmed: 0, rest: NO_AUDIO, finished: false, doubted: false };
    this.#items.set(id, item);
    return item;
  }

  /** Carriers take whole frames. */
  #cut(item: Item, audio: Uint8Array): void {
    const all = item.rest.length > 0 ? Buffer.concat([item.rest, audio]) : audio;
    const whole = all.length - (all.length % FRAME_BYTES);
    item.rest = all.subarray(whole);
    for (let at = 0; at < whole; at += CHUNK_BYTES) {
      this.#send(item, all.subarray(at, Math.min(whole, at + CHUNK_BYTES)));
    }
  }

  finish(itemId: string, onPlayed?: (playout: Playout) => void): void {
    const item = this.#items.get(itemId);
    if (!item || item.finished) return;
    item.finished = true;
    item.onPlayed = onPlayed;
    if (item.rest.length > 0) {
      const frame = new Uint8Array(FRAME_BYTES).fill(MULAW_SILENCE);
      frame.set(item.rest);
      this.#send(item, frame);
    }
    this.#mark();
    if (this.#slackMs > 0) {
      this.#slackMs = 0;
      if (!this.#cancelGrace) this.#armDeadline();
    }
    this.#forgetIfPlayed(item);
  }

  markEchoed(name: string): void {
    // Names are never reused, so the marks that a carrier echoes after a clear match nothing.
    const count = this.#queue.findIndex(({ mark }) => mark === name) + 1;
    if (count > 0) this.#confirm(count);
  }

  /** Some of what is queued may never play, whatever the marks say. */
  doubt(): void {
    for (const item of this.#items.values()) item.doubted = true;
  }

  /** Stops the audio at once. */
  interrupt(): Cut[] {
    const [head] = this.#queue;
    if (head) {
      const elapsed = Math.max(0, this.#clock.now() - this.#headStartedAt) * BYTES_PER_MS;
      head.item.confirmed += Math.min(elapsed, head.length);
      this.#line.clear();
    }
    const cuts = [...this.#items.values()].map(({ id, confirmed, length }) => ({
      itemId: id,
      playedMs: Math.floor(Math.min(confirmed, length) / BYTES_PER_MS),
    }));
    this.close();
    return cuts;
  }

  close(): void {
    this.#items.clear();
    this.#queue = [];
    this.#queuedBytes = 0;
    this.#runsOutAt = Math.min(this.#runsOutAt, this.#clock.now());
    this.#armDeadline();
  }

  #send(item: Item, audio: Sound, length = byteLengthOf(audio)): void {
    const now = this.#clock.now();
    if (!this.playing) this.#headStartedAt = now;
    const last = this.#queue.at(-1);
    const joins =
      last &&
      !last.mark &&
      last.item === item &&
      now <= this.#runsOutAt &&
      last.length + length <= CHUNK_BYTES;
    const chunk = joins ? last : { item, length: 0 };
    if (!joins) {
      this.#mark();
      this.#queue.push(chunk);
    }
    chunk.length += length;
    this.#queuedBytes += length;
    this.#runsOutAt = Math.max(this.#runsOutAt, now) + length / BYTES_PER_MS;
    this.#line.play(audio);
    if (length >= MARKED_BYTES || chunk.length === CHUNK_BYTES) this.#mark();
    this.#slackMs = length < MARKED_BYTES ? MARKED_MS : 0;
    this.#armDeadline(now);
  }

  #mark(): void {
    const last = this.#queue.at(-1);
    if (!last || last.mark) return;
    last.mark = String(++this.#lastMark);
    this.#line.mark(last.mark);
  }

  #confirm(count: number): void {
    const chunks = this.#queue.splice(0, count);
    for (const { length } of chunks) this.#queuedBytes -= length;
    for (const { item, length } of chunks) {
      item.startedAt ??= this.#headStartedAt;
      item.confirmed += length;
      this.#forgetIfPlayed(item);
    }
    this.#headStartedAt = this.#clock.now();
    this.#armDeadline();
    if (!this.playing) this.#onIdle();
  }

  #forgetIfPlayed(item: Item): void {
    if (!item.finished || item.confirmed < item.length) return;
    this.#items.delete(item.id);
    const endedAt = this.#clock.now();
    item.onPlayed?.({
      startedAt: item.startedAt ?? endedAt,
      endedAt,
      proven: !item.doubted && item.length > 0,
    });
  }

  /** A carrier that stops echoing marks must not leave the call waiting for ever. */
  #armDeadline(now = this.#clock.now()): void {
    this.#cancelGrace?.();
    this.#cancelGrace = undefined;
    const endsAt = this.#headStartedAt + this.#queuedBytes / BYTES_PER_MS;
    if (this.playing) this.#runOut.set(Math.max(0, endsAt - now) + this.#slackMs, now);
    else this.#runOut.clear();
  }
}
