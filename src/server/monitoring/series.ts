import { Counter, Histogram, Registry } from "@prometheus-io/client";

export const OTHER = "(other)";
/** Label sets in one metric. Flows that the server was not started with cannot use up the others' share. */
export const MAX_SERIES = { listed: 1_000, unlisted: 100 };
export const BATCH = 128;

type Labels<T extends string> = Record<T, string>;
type Measure<T extends string> = (labels: Labels<T>, value: number) => void;

/** Makes metrics in a registry of their own, with a bound on the series of each. */
export class Series {
  readonly registry: Registry = new Registry();
  readonly #lists: (flow: string) => boolean;
  /** What the metrics have yet to be told. A scrape tells them first. */
  readonly #noted: { measure: Measure<string>; labels: Labels<string>; value: number }[] = [];

  constructor(lists: (flow: string) => boolean) {
    this.#lists = lists;
  }

  counter<const T extends string = never>(name: string, help: string, labelNames: T[]): Measure<T> {
    const counter = new Counter<string>({ ...this.described(name, help), labelNames, collect: this.#apply });
    const admit = this.#admitter(labelNames);
    const add: Measure<string> = (labels, value) => counter.inc(admit(labels), value);
    return (labels, value) => this.#note(add, labels, value);
  }

  histogram<const T extends string = never>(
    name: string,
    help: string,
    labelNames: T[],
    buckets: number[],
  ): Measure<T> {
    const histogram = new Histogram<string>({
      ...this.described(name, help),
      labelNames,
      buckets,
      collect: this.#apply,
    });
    const admit = this.#admitter(labelNames);
    const observe: Measure<string> = (labels, value) => histogram.observe(admit(labels), value);
    // Nodes' clocks differ, so a time that began on another may come out below zero.
    return (labels, value) => this.#note(observe, labels, Math.max(0, value));
  }

  described(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `ringfence_${name}`, help, registers: [this.registry] };
  }

  /** Callers wait on most of what is measured, and a batch costs a fraction of its parts one by one. */
  #note(measure: Measure<string>, labels: Labels<string>, value: number): void {
    if (!(value >= 0 && value < Infinity)) throw new RangeError(`${value} cannot be measured.`);
    if (this.#noted.push({ measure, labels, value }) >= BATCH) this.#apply();
  }

  readonly #apply = (): void => {
    for (const { measure, labels, value } of this.#noted.splice(0)) measure(labels, value);
  };

  #admitter(names: readonly string[]): (labels: Labels<string>) => Labels<string> {
    const seen = { listed: new Set<string>(), unlisted: new Set<string>() };
    const overflow = Object.fromEntries(names.map((name) => [name, OTHER]));
    return (labels) => {
      const share = labels.flow === undefined || this.#lists(labels.flow) ? "listed" : "unlisted";
      const key = names.map((name) => labels[name]).join("\0");
      if (seen[share].size < MAX_SERIES[share]) seen[share].add(key);
      return seen[share].has(key) ? labels : overflow;
    };
  }
}
