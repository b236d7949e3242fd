/** Calls that come while `task` is running share one more run of it, which starts when that one has ended. */
export function oneAtATime(task: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let waiting = false;
  const run = (): Promise<void> => {
    waiting = false;
    return task();
  };
  return () => {
    if (!waiting) last = last.then(run, run);
    waiting = true;
    return last;
  };
}
