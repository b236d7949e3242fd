import type { Flow } from "../core/flow.ts";
import { activeNodes, type Snapshot } from "../core/snapshot.ts";
import { metaOf, transitionsFrom } from "../core/state-nodes.ts";
import { type Access, fieldsIn } from "./watch.ts";

/** What is known of one state. */
export interface Place {
  state: string;
  /** The context fields that its texts say. */
  said: readonly string[];
  /** The context fields that some call from here reads before it writes them, as far as has been seen. */
  live: string[];
  /** Each state that a step has led to, with the fields that the step wrote. */
  exits: Map<string, { to: Place; writes: Access["writes"] | "all" }>;
}

/** Works out, from the steps that a search has taken, which context fields still matter in each state. */
export class Liveness {
  readonly #flow: Flow;
  readonly #places = new Map<string, Place>();
  #grown = false;

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  placeOf(state: string, snapshot: Snapshot): Place {
    let place = this.#places.get(state);
    if (!place) {
      const texts = activeNodes(this.#flow, snapshot).flatMap((node) => {
        const { say, prompt, instructions, approval, fails } = metaOf(node);
        return [
          say,
          prompt,
          instructions,
          approval?.title,
          fails,
          ...transitionsFrom(node).map((it) => it.meta?.refusal),
        ];
      });
      const said = [...new Set(texts.flatMap(fieldsIn))];
      place = { state, said, live: [...said], exits: new Map() };
      this.#places.set(state, place);
    }
    return place;
  }

  /** `afresh`: the step began the machine again, with a new context. */
  note(from: Place, to: Place | undefined, { reads, writes }: Access, afresh: boolean): void {
    this.#add(from, reads);
    if (!to) return;
    const key = `${to.state} ${afresh || [...writes]}`;
    if (!from.exits.has(key)) from.exits.set(key, { to, writes: afresh ? "all" : writes });
  }

  /** Gives false if more fields matter than were known to, so that runs which differ may have been merged. */
  settle(always: ReadonlySet<string>): boolean {
    const settled = !this.#spread(always);
    while (this.#spread(always));
    return settled;
  }

  #spread(always: ReadonlySet<string>): boolean {
    for (const place of this.#places.values()) {
      this.#add(place, always);
      for (const { to, writes } of place.exits.values()) {
        if (writes !== "all")
          this.#add(
            place,
            to.live.filter((field) => !writes.has(field)),
          );
      }
    }
    const grown = this.#grown;
    this.#grown = false;
    return grown;
  }

  #add({ live }: Place, fields: Iterable<string>): void {
    for (const field of fields) {
      if (live.includes(field)) continue;
      live.push(field);
      this.#grown = true;
    }
  }
}
