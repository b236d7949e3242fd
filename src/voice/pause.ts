import type { View } from "../core/view.ts";

/**
 * How long a pause ends the caller's turn, for a model whose own is `usualMs`.
 *
 * @example pauseOf(view, 600) // 3000, in a state with `pauseMs: 3000`
 */
export function pauseOf({ pauseMs, readBack, heard }: View, usualMs: number): number {
  if (pauseMs === undefined) return usualMs;
  // A required text plays on through a murmur, which is known by how soon its turn ends.
  return readBack && !heard ? Math.min(pauseMs, usualMs) : pauseMs;
}
