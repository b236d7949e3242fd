// Stands in for speech, both ways. The words travel inside the audio, so a caller knows just what the line
// played to them, and the model just what reached it, however many calls are up and whichever node has them.
// Each half of a byte is the length of one half-wave of a square wave, which survives resampling and G.711.
import { decodeMulaw, encodeMulaw, PHONE_RATE } from "../../src/audio/g711.ts";

const LEVEL = 0.4;
/** In samples at the phone's rate. */
const SHORTEST = 12;
const STEP = 4;
const START = 16;
const END = 17;
/** Ends every text. A half-wave that is cut short and runs into the next sound can pass for `END`. */
const END_OF_TEXT = "03";

export function modulate(text: string, rate: number): Float32Array {
  const halves = [...(Buffer.from(text).toString("hex") + END_OF_TEXT)].map((digit) =>
    Number.parseInt(digit, 16),
  );
  // The outer two may be clipped, or run into a neighbour's.
  const symbols = [8, START, ...halves, END, 8];
  return Float32Array.from(
    symbols.flatMap((symbol, index) =>
      Array<number>(((SHORTEST + STEP * symbol) * rate) / PHONE_RATE).fill(index % 2 ? -LEVEL : LEVEL),
    ),
  );
}

export function spoken(text: string): Uint8Array {
  return encodeMulaw(modulate(text, PHONE_RATE));
}

/** The texts that are whole in this μ-law audio. One that was cut off is left out, as is any other sound. */
export function demodulate(mulaw: Uint8Array): string[] {
  const texts: string[] = [];
  let digits: string | undefined;
  for (const symbol of symbolsIn(decodeMulaw(mulaw))) {
    if (symbol === START) digits = "";
    else if (digits !== undefined && symbol >= 0 && symbol < START) digits += symbol.toString(16);
    else {
      const whole = symbol === END && digits?.endsWith(END_OF_TEXT) && digits.length % 2 === 0;
      if (whole && digits) texts.push(Buffer.from(digits.slice(0, -2), "hex").toString());
      digits = undefined;
    }
  }
  return texts;
}

function* symbolsIn(samples: Float32Array): Generator<number> {
  let sign = 0;
  let since = 0;
  for (const [at, sample] of samples.entries()) {
    if (Math.abs(sample) < LEVEL / 2 || Math.sign(sample) === sign) continue;
    yield Math.round((at - since - SHORTEST) / STEP);
    sign = Math.sign(sample);
    since = at;
  }
}
