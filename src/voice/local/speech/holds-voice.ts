import { PHONE_RATE } from "../../../audio/g711.ts";
import { brighten, findSwells, levelOf, QUIETEST_LEVEL } from "./loudness.ts";

const FRAME = PHONE_RATE / 50;
const SHORTEST_PERIOD = PHONE_RATE / 400;
const LONGEST_PERIOD = Math.round(PHONE_RATE / 60);
const LEAST_LIKENESS = 0.5;
const FEWEST_PITCHED_FRAMES = 2;

/** Whether the frame at `start` resembles itself one period of a human voice later. */
export function isPitched(samples: Float32Array, start: number): boolean {
  for (let period = SHORTEST_PERIOD; period <= LONGEST_PERIOD; period++) {
    let shared = 0;
    let total = 0;
    for (let i = start; i < start + FRAME; i++) {
      const now = samples[i] ?? 0;
      const later = samples[i + period] ?? 0;
      shared += 2 * now * later;
      total += now * now + later * later;
    }
    if (shared > LEAST_LIKENESS * total) return true;
  }
  return false;
}

/** The network writes words for any sound, so it is given only what swells like a syllable and has a pitch. */
export function holdsVoice(samples: Float32Array): boolean {
  const levels = Array.from({ length: Math.floor(samples.length / FRAME) }, (_, frame) =>
    levelOf(samples.subarray(frame * FRAME, (frame + 1) * FRAME)),
  );
  // Left as it is, rumble would resemble itself at any period.
  const bright = brighten(samples);
  let pitched = 0;
  for (const { start, end } of findSwells(levels, QUIETEST_LEVEL + 1)) {
    for (let frame = start; frame < end; frame++) {
      if (isPitched(bright, frame * FRAME) && ++pitched >= FEWEST_PITCHED_FRAMES) return true;
    }
  }
  return false;
}
