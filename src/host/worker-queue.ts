import { parentPort } from "node:worker_threads";
import type { Cancel, Clock } from "./clock.ts";
import { DeadlineError } from "./deadline.ts";
import { startThread, type Worker } from "./thread.ts";

export interface WorkerQueueOptions {
  /** Names the work in errors: "Speech recognition". */
  what: string;
  file: string | URL;
  mostWaiting: number;
  /** How long a request may wait for its turn. */
  waitMs: number;
  /** How long it may then take, with the worker's start. Past this the worker is taken to be stuck. */
  workMs: number;
}

type Reply<Result> = { result: Result } | { fault: string };

interface Job<Request, Result> {
  request: Request;
  resolve(result: Result): void;
  reject(error: Error): void;
  cancelDeadline: Cancel;
}

/** Hands requests to one worker thread, one at a time. It starts the worker on demand, and again after a fault. */
export class WorkerQueue<Request, Result> {
  readonly #clock: Clock;
  readonly #options: WorkerQueueOptions;
  readonly #waiting = new Set<Job<Request, Result>>();
  #running: Job<Request, Result> | undefined;
  #worker: Worker | undefined;
  #closed = false;

  constructor(clock: Clock, options: WorkerQueueOptions) {
    this.#clock = clock;
    this.#options = options;
  }

  async run(request: Request): Promise<Result> {
    const { what, mostWaiting, waitMs } = this.#options;
    if (this.#closed) throw new Error(`${what} has been closed.`);
    if (this.#waiting.size >= mostWaiting) {
      throw new Error(
        `${what} is overloaded: ${mostWaiting} requests are waiting. Take fewer calls on this node.`,
      );
    }
    return new Promise((resolve, reject) => {
      const cancelDeadline = this.#clock.after(waitMs, () => {
        this.#waiting.delete(job);
        reject(new DeadlineError(`${what} was busy for more than ${waitMs / 1000} s.`));
      });
      const job = { request, resolve, reject, cancelDeadline };
      this.#waiting.add(job);
      this.#startNext();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    const error = new Error(`${this.#options.what} has been closed.`);
    for (const job of this.#waiting) {
      job.cancelDeadline();
      job.reject(error);
    }
    this.#waiting.clear();
    await this.#discardWorker(error);
  }

  #startNext(): void {
    if (this.#running) return;
    const [job] = this.#waiting;
    if (!job) {
      this.#worker?.unref();
      return;
    }
    const { what, workMs } = this.#options;
    this.#waiting.delete(job);
    this.#running = job;
    job.cancelDeadline();
    job.cancelDeadline = this.#clock.after(workMs, () => {
      void this.#discardWorker(new DeadlineError(`${what} took more than ${workMs / 1000} s.`));
    });
    try {
      this.#worker ??= this.#startWorker();
      this.#worker.ref();
      this.#worker.postMessage(job.request);
    } catch (cause) {
      void this.#discardWorker(new Error(`${what} could not start: ${cause}`, { cause }));
    }
  }

  #startWorker(): Worker {
    const { what, file } = this.#options;
    // The parent's flags are withheld because some, such as --input-type, stop a worker from starting.
    const worker = startThread(file, { execArgv: [] });
    // No library may write into a command's output. The `stdout` option would keep the process alive.
    worker.stdout.unpipe().resume();
    const fail = (fault: string): void => {
      if (this.#worker === worker) void this.#discardWorker(new Error(`${what} failed: ${fault}`));
    };
    worker.on("error", (error: Error) => fail(error.message));
    worker.on("exit", (code) => fail(`its worker exited with code ${code}.`));
    worker.on("message", (reply: Reply<Result>) => {
      // A WebAssembly module that has thrown cannot be trusted with another request.
      if ("fault" in reply) fail(reply.fault);
      else if (this.#worker === worker) this.#finish((job) => job.resolve(reply.result));
    });
    return worker;
  }

  async #discardWorker(error: Error): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    this.#finish((job) => job.reject(error));
    await worker?.terminate();
  }

  #finish(settle: (job: Job<Request, Result>) => void): void {
    const job = this.#running;
    this.#running = undefined;
    if (job) {
      job.cancelDeadline();
      settle(job);
    }
    this.#startNext();
  }
}

/** The worker's end of a `WorkerQueue`. */
export function serveRequests<Request, Result>(handle: (request: Request) => Promise<Result>): void {
  const reply = (message: Reply<Result>): void => parentPort?.postMessage(message);
  parentPort?.on("message", (request: Request) => {
    handle(request).then(
      (result) => reply({ result }),
      (error: unknown) => reply({ fault: error instanceof Error ? error.message : String(error) }),
    );
  });
}
