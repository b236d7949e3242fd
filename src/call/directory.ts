import type { Flow } from "../core/flow.ts";
import { ConfigError } from "../host/config-error.ts";

/** A flow, and the dialled number that it answers. With none, it answers every number that no other does. */
export interface Listing {
  flow: Flow;
  number?: string | undefined;
  /** Only the console can call it: it answers no number, and places no call. */
  pageOnly?: boolean | undefined;
}

/** `source` is the same for two listings of one flow. */
export function refuseRivals(
  listings: readonly (Omit<Listing, "flow"> & { name: string; source: unknown })[],
): void {
  if (listings.length === 0) throw new ConfigError("There is no flow to serve.");
  for (const { name, source, number, pageOnly } of listings) {
    if (listings.some((it) => it.name === name && it.source !== source)) {
      throw new ConfigError(`Two different flows are named "${name}". Rename one.`);
    }
    const rival = listings.find((it) => !it.pageOnly && it.number === number && it.name !== name)?.name;
    if (pageOnly || rival === undefined) continue;
    throw new ConfigError(
      number
        ? `${number} is given to both ${name} and ${rival}. Give it to one.`
        : `Neither ${name} nor ${rival} has a number, and only one flow can answer all the rest. Write +15555550100=${rival}, or page=${rival} for the console alone.`,
    );
  }
}

/** The flows of one server, each at the version that new calls get. */
export class Directory {
  #listings: readonly Listing[];

  /** The listings must have passed `refuseRivals`. */
  constructor(listings: readonly Listing[]) {
    this.#listings = listings;
  }

  get flows(): readonly [Flow, ...Flow[]] {
    return [...new Set(this.#listings.map(({ flow }) => flow))] as [Flow, ...Flow[]];
  }

  /** The one that a browser call gets if it names none. */
  get first(): Flow {
    return this.flows.find(({ calls }) => calls) ?? this.flows[0];
  }

  /** As it is now, without what only the console can call. That may leave no flow. */
  forPhones(): Directory {
    return new Directory(this.#listings.filter(({ pageOnly }) => !pageOnly));
  }

  /** Puts a flow in the place of the one with its name. */
  replace(flow: Flow): void {
    this.#listings = this.#listings.map((it) => (it.flow.name === flow.name ? { ...it, flow } : it));
  }

  answering(to: string): Flow | undefined {
    const at = (number?: string): Listing | undefined =>
      this.#listings.find((it) => !it.pageOnly && it.number === number);
    return (at(to) ?? at(undefined))?.flow;
  }

  named(name: string): Flow | undefined {
    return this.flows.find((flow) => flow.name === name);
  }

  numbersOf(flow: Flow): string[] {
    return this.#listings.flatMap((it) => (it.flow === flow && it.number ? [it.number] : []));
  }
}
