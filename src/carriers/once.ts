import { Recent } from "../host/recent.ts";
import { REMEMBERED } from "./lines.ts";

/** Work that may be asked for again, as by a webhook that repeats. */
export class Once {
  readonly #work = new Recent<string, Promise<unknown>>(REMEMBERED);

  /** A repeat shares the first one's result, unless that has failed by then. */
  async do(key: string, act: () => Promise<unknown>): Promise<void> {
    let work = this.#work.get(key);
    if (!work) {
      work = act();
      this.#work.set(key, work);
      work.catch(() => this.#work.delete(key));
    }
    await work;
  }
}
