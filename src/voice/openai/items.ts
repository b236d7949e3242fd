export const MAX_ITEMS = 10_000;
const PACK = 32;
const OURS = "rf_item_";

function unpacked(pack: string): string[] {
  return JSON.parse(pack) as string[];
}

/** The items in one session's conversation, so that they can all be deleted. */
export class Items {
  /** The older ids, oldest first. They are all that a call gathers, and take less room as JSON. */
  readonly #packs: string[] = [];
  readonly #latest: string[] = [];
  #made = 0;

  /** For an item of our own. It is known before the service confirms it, so that none outlives a deletion. */
  newId(): string {
    const id = `${OURS}${++this.#made}`;
    this.#add(id);
    return id;
  }

  added(id: string): void {
    if (!id.startsWith(OURS)) this.#add(id);
    if (this.#packs.length * PACK + this.#latest.length > MAX_ITEMS)
      throw new Error(`The conversation has over ${MAX_ITEMS} items.`);
  }

  has(id: string): boolean {
    return this.#latest.includes(id) || this.#packs.findLastIndex((it) => unpacked(it).includes(id)) >= 0;
  }

  /** False if it is not there. */
  take(id: string): boolean {
    if (!this.has(id)) return false;
    for (const other of this.takeAll().reverse()) if (other !== id) this.#add(other);
    return true;
  }

  /** Newest first, so that no tool output is left for a moment without its call. */
  takeAll(): string[] {
    const ids = [...this.#packs.splice(0).flatMap(unpacked), ...this.#latest.splice(0)];
    return [...new Set(ids)].reverse();
  }

  #add(id: string): void {
    if (this.#latest.push(id) === PACK) this.#packs.push(JSON.stringify(this.#latest.splice(0)));
  }
}
