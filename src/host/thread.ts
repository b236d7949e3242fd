import { setFlagsFromString } from "node:v8";
import { Worker, type WorkerOptions } from "node:worker_threads";

export type { Worker };

/**
 * Node 24's V8 can free a piece of WebAssembly code twice when two threads run some, which aborts the process
 * (nodejs/node#66366). PGlite, local speech and Node's own type stripping are all WebAssembly.
 */
const FREES_CODE_TWICE = process.versions.v8.startsWith("13.");

/** Every thread starts here. Where V8 has that fault, replaced WebAssembly code is kept until its module goes. */
export function startThread(file: string | URL, options: WorkerOptions): Worker {
  if (FREES_CODE_TWICE) setFlagsFromString("--no-wasm-code-gc");
  return new Worker(file, options);
}
