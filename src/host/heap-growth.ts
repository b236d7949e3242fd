import { setFlagsFromString } from "node:v8";

/**
 * A full collection holds audio up. V8 would make one every few seconds on a busy node, and with this it waits
 * until the heap has doubled. NODE_OPTIONS does not take it.
 */
export const HEAP_GROWTH = "--heap-growing-percent=100";

/** For a process that is Ringfence's own. A value that Node was started with stands. */
export function collectSeldom(): void {
  if (!process.execArgv.some((flag) => /^--heap.growing.percent/.test(flag))) setFlagsFromString(HEAP_GROWTH);
}
