import type { Piece } from "./sound.ts";

interface Sent<Tag> {
  bytes: Buffer;
  at: number;
  tag: Tag;
}

/** The audio that is crossing a bridge one way. However it is cut up, every byte must come out, in order. */
export class Track<Tag> {
  readonly #crossing: Sent<Tag>[] = [];
  readonly #arrived: (tag: Tag, sentAt: number, now: number) => void;
  #offset = 0;

  /** `arrived` is told when the first byte of each piece comes out. */
  constructor(arrived: (tag: Tag, sentAt: number, now: number) => void) {
    this.#arrived = arrived;
  }

  get empty(): boolean {
    return this.#crossing.length === 0;
  }

  sending({ bytes }: Piece, tag: Tag): void {
    this.#crossing.push({ bytes, tag, at: performance.now() });
  }

  /** False if it is not what went in. */
  received(audio: Buffer, now: number): boolean {
    for (let at = 0; at < audio.length; ) {
      const [next] = this.#crossing;
      if (!next) return false;
      const from = this.#offset;
      const length = Math.min(audio.length - at, next.bytes.length - from);
      if (audio.compare(next.bytes, from, from + length, at, at + length) !== 0) return false;
      at += length;
      this.#offset = (from + length) % next.bytes.length;
      if (this.#offset === 0) this.#crossing.shift();
      if (from === 0) this.#arrived(next.tag, next.at, now);
    }
    return true;
  }
}
