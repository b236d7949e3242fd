export function tone(hertz: number, rate: number, length: number, peak = 0.5): Float32Array {
  return Float32Array.from({ length }, (_, i) => peak * Math.sin((2 * Math.PI * hertz * i) / rate));
}

/** The largest gap between two signals, leaving out `margin` samples at each end. */
export function largestGap(a: Float32Array, b: Float32Array, margin = 0): number {
  return a
    .subarray(margin, a.length - margin)
    .reduce((most, sample, i) => Math.max(most, Math.abs(sample - (b[i + margin] ?? Infinity))), 0);
}
