import { randomFillSync } from "node:crypto";

// RFC 6455, section 5.2, for frames of under 64 KiB.
const FINAL = 0x80;
const WHOLE_TEXT = FINAL | 0x01;
const MASKED = 0x80;
const SIXTEEN_BITS = 126;
const MAX_LENGTH = 0xffff;
const LONGEST_HEADER = 8;

const views = new WeakMap<Buffer, DataView>();
const draft = Buffer.allocUnsafeSlow(LONGEST_HEADER + MAX_LENGTH);
const masks = new Int32Array(1024);
let masksUsed = masks.length;

function startOfPayload(bytes: Uint8Array, at: number): number {
  const second = bytes[at + 1] ?? 0;
  return at + ((second & 0x7f) === SIXTEEN_BITS ? 4 : 2) + (second & MASKED ? 4 : 0);
}

/** Where the frame at `at` ends. It is -1 for a fragment, a longer frame, and a header that is cut short. */
export function endOfFrame(bytes: Uint8Array, at: number): number {
  const [start, short] = [startOfPayload(bytes, at), (bytes[at + 1] ?? 0) & 0x7f];
  if (start > bytes.length || short > SIXTEEN_BITS || !((bytes[at] ?? 0) & FINAL)) return -1;
  return start + (short < SIXTEEN_BITS ? short : ((bytes[at + 2] ?? 0) << 8) | (bytes[at + 3] ?? 0));
}

/** Four bytes are quicker than one, and the same two buffers come again and again. */
function wordsOf(bytes: Buffer): DataView {
  const known = views.get(bytes);
  if (known) return known;
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  views.set(bytes, words);
  return words;
}

/** In place. Gives whether the result is ASCII. */
function applyMask(words: DataView, start: number, end: number, key: number): boolean {
  let bits = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = words.getInt32(at, true) ^ key;
    words.setInt32(at, word, true);
    bits |= word;
  }
  for (let rest = key; at < end; at++, rest >>= 8) {
    const byte = (words.getUint8(at) ^ rest) & 0xff;
    words.setUint8(at, byte);
    bits |= byte;
  }
  return (bits & 0x80808080) === 0;
}

/** The text of a whole frame, unless it is of another kind, masked wrongly or not ASCII. It is then left as it was. */
export function asciiIn(bytes: Buffer, at: number, end: number, masked: boolean): string | undefined {
  if (bytes[at] !== WHOLE_TEXT || (bytes[at + 1] ?? 0) >= MASKED !== masked) return undefined;
  const start = startOfPayload(bytes, at);
  const words = wordsOf(bytes);
  const key = masked ? words.getInt32(start - 4, true) : 0;
  if (applyMask(words, start, end, key)) return bytes.toString("latin1", start, end);
  applyMask(words, start, end, key);
  return undefined;
}

/** A text frame in one piece, to be written as Latin-1. Nothing if it is too long. */
export function frameOf(ascii: string, masked: boolean): string | undefined {
  const { length } = ascii;
  if (length > MAX_LENGTH) return undefined;
  const short = length < SIXTEEN_BITS;
  if (!masked && short) return String.fromCharCode(WHOLE_TEXT, length) + ascii;
  if (!masked) return String.fromCharCode(WHOLE_TEXT, SIXTEEN_BITS, length >> 8, length & 0xff) + ascii;
  if (masksUsed === masks.length) {
    randomFillSync(masks);
    masksUsed = 0;
  }
  const key = masks[masksUsed++] ?? 0;
  const words = wordsOf(draft);
  words.setUint8(0, WHOLE_TEXT);
  words.setUint8(1, MASKED | (short ? length : SIXTEEN_BITS));
  if (!short) words.setUint16(2, length);
  const start = startOfPayload(draft, 0);
  words.setInt32(start - 4, key, true);
  const end = start + draft.write(ascii, start, "latin1");
  applyMask(words, start, end, key);
  return draft.toString("latin1", 0, end);
}
