import { randomFillSync } from "node:crypto";

// RFC 6455, section 5.2, for frames of under 64 KiB.
const FINAL = 0x80;
const WHOLE_TEXT = FINAL | 0x01;
const MASKED = 0x80;
const SIXTEEN_BITS = 126;
const MAX_LENGTH = 0xffff;

const masks = new Uint8Array(4096);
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

/** In place, with the four bytes before `start` as the key. Gives all the resulting bytes' bits together. */
function applyMask(bytes: Uint8Array, start: number, end: number): number {
  let bits = 0;
  for (let lane = 0; lane < 4; lane++) {
    const key = bytes[start - 4 + lane] ?? 0;
    for (let at = start + lane; at < end; at += 4) {
      const byte = (bytes[at] ?? 0) ^ key;
      bytes[at] = byte;
      bits |= byte;
    }
  }
  return bits;
}

/** The text of a whole frame, unless it is of another kind, masked wrongly or not ASCII. It is then left as it was. */
export function asciiIn(bytes: Buffer, at: number, end: number, masked: boolean): string | undefined {
  if (bytes[at] !== WHOLE_TEXT || (bytes[at + 1] ?? 0) >= MASKED !== masked) return undefined;
  const start = startOfPayload(bytes, at);
  let bits = 0;
  if (masked) bits = applyMask(bytes, start, end);
  else for (let next = start; next < end; next++) bits |= bytes[next] ?? 0;
  if (bits < 0x80) return bytes.toString("latin1", start, end);
  if (masked) applyMask(bytes, start, end);
  return undefined;
}

/** A text frame in one piece, to be written as Latin-1. Nothing if its length needs another kind of header. */
export function frameOf(ascii: string, masked: boolean): Buffer | string | undefined {
  const { length } = ascii;
  if (length < SIXTEEN_BITS || length > MAX_LENGTH) return undefined;
  if (!masked) return String.fromCharCode(WHOLE_TEXT, SIXTEEN_BITS, length >> 8, length & 0xff) + ascii;
  if (masksUsed === masks.length) {
    randomFillSync(masks);
    masksUsed = 0;
  }
  const frame = Buffer.allocUnsafe(8 + length);
  frame[0] = WHOLE_TEXT;
  frame[1] = MASKED | SIXTEEN_BITS;
  frame[2] = length >> 8;
  frame[3] = length & 0xff;
  for (let at = 4; at < 8; at++) frame[at] = masks[masksUsed++] ?? 0;
  frame.write(ascii, 8, "latin1");
  applyMask(frame, 8, frame.length);
  return frame;
}
