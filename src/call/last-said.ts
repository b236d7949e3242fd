const MAX_TEXTS = 16;

/**
 * - `line`: exact words that are said once.
 * - `reply`: a model's words, which put the state's question in their own way.
 * - `other`: the state's own words, or a stock line. They are not repeated from here.
 */
type Kind = "line" | "reply" | "other";

function withoutReplies(said: ReadonlyMap<string, Kind>): Map<string, Kind> {
  return new Map([...said].filter(([, kind]) => kind !== "reply"));
}

/** What the agent said before the caller's latest turn, which is what "repeat that" means. */
export class LastSaid {
  #open = new Map<string, Kind>();
  #closed = new Map<string, Kind>();

  note(text: string, kind: Kind): void {
    if (!this.#open.has(text) && this.#open.size < MAX_TEXTS) this.#open.set(text, kind);
  }

  /** The caller has begun a turn. One that follows another with no word in between changes nothing. */
  close(): void {
    if (this.#open.size === 0) return;
    this.#closed = this.#open;
    this.#open = new Map();
  }

  get texts(): string[] {
    return [...this.#closed].flatMap(([text, kind]) => (kind === "other" ? [] : [text]));
  }

  /** A model's words cannot be put into another language. */
  dropReplies(): void {
    this.#open = withoutReplies(this.#open);
    this.#closed = withoutReplies(this.#closed);
  }

  /** For saying it again, which leaves it the last thing said. `asked`: the texts include the question. */
  again(withReplies: boolean): { texts: string[]; asked: boolean } {
    if (!withReplies) this.#closed = withoutReplies(this.#closed);
    this.#open = new Map(this.#closed);
    return { texts: this.texts, asked: [...this.#closed.values()].includes("reply") };
  }
}
