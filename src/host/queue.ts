/** Runs tasks one at a time, in order, and refuses more than `limit` at once. */
export class Queue {
  readonly #name: string;
  readonly #limit: number;
  #last: Promise<unknown> = Promise.resolve();
  #length = 0;

  constructor(name: string, limit: number) {
    this.#name = name;
    this.#limit = limit;
  }

  run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#length >= this.#limit) {
      return Promise.reject(new Error(`${this.#name} already has ${this.#limit} tasks waiting.`));
    }
    this.#length += 1;
    const result = this.#last.then(task).finally(() => {
      this.#length -= 1;
    });
    this.#last = result.catch(() => {});
    return result;
  }
}
