const MAX_ENTRIES = 500;
const NEAR_END_PX = 48;

/** A scrolling list that follows its newest entry, unless the reader has scrolled back. */
export class Feed {
  readonly #box: HTMLElement;
  #following = true;
  #scrolledTo = 0;

  constructor(box: HTMLElement) {
    this.#box = box;
    box.addEventListener("scroll", () => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
      if (atEnd || box.scrollTop < this.#scrolledTo) this.#following = atEnd;
      this.#scrolledTo = box.scrollTop;
    });
    // A notice or a longer path takes room from the list.
    new ResizeObserver(() => this.#follow()).observe(box);
  }

  get last(): Element | null {
    return this.#box.lastElementChild;
  }

  add(entry: HTMLElement, after: Element | null = null): void {
    if (after?.isConnected) after.after(entry);
    else this.#box.append(entry);
    if (this.#box.childElementCount > MAX_ENTRIES) this.#box.firstElementChild?.remove();
    this.#follow();
  }

  clear(): void {
    this.#box.replaceChildren();
    this.#following = true;
  }

  #follow(): void {
    if (this.#following) this.#box.scrollTop = this.#box.scrollHeight;
  }
}
