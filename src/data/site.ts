import { FlowError } from "../core/errors.ts";
import { isRecord, type Json } from "../core/json.ts";
import { compileExpression, type Expression, showing } from "./expression/expression.ts";
import type { Scope } from "./expression/restrict.ts";
import { type Fault, faultLine, type Locate, type Path } from "./faults.ts";

export function mapValues<T, U>(
  record: Record<string, T>,
  change: (item: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, item]) => [key, change(item, key)]));
}

/** A place in a document that is being compiled. Faults are gathered, so that all are reported at once. */
export class Site {
  readonly faults: Fault[];
  readonly path: Path;
  readonly #locate: Locate;

  constructor(locate: Locate, path: Path = [], faults: Fault[] = []) {
    this.#locate = locate;
    this.path = path;
    this.faults = faults;
  }

  at(...steps: Path): Site {
    return new Site(this.#locate, [...this.path, ...steps], this.faults);
  }

  report(causes: readonly string[]): void {
    this.faults.push(...causes.map((cause) => ({ path: this.path, cause })));
  }

  attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FlowError)) throw error;
      this.report([error.message]);
      return undefined;
    }
  }

  /** Visits one item, or each of a list, at its own place. */
  each<T, U>(given: T | T[] | undefined, visit: (item: T, site: Site) => U): U[] {
    if (given === undefined) return [];
    return Array.isArray(given) ? given.map((item, at) => visit(item, this.at(at))) : [visit(given, this)];
  }

  condition(source: string, scope: Scope): Expression {
    return this.#expression(source, scope, true);
  }

  /** Each text in it is an expression, and all else stands for itself. */
  computed(data: Json, scope: Scope): Expression {
    if (typeof data === "string") return this.#expression(data, scope, false);
    if (Array.isArray(data)) {
      const items = data.map((item, at) => this.at(at).computed(item, scope));
      return showing(`[${items.join(", ")}]`, (given) => items.map((item) => item(given)));
    }
    if (!isRecord(data)) return showing(String(data), () => data);
    const parts = mapValues(data, (item, key) => this.at(key).computed(item, scope));
    const source = Object.entries(parts).map(([key, part]) => `${key}: ${part}`);
    return showing(`{${source.join(", ")}}`, (given) => mapValues(parts, (part) => part(given)));
  }

  #expression(source: string, scope: Scope, isCondition: boolean): Expression {
    const place = faultLine(this.#locate(this.path), { path: this.path, cause: "" });
    // With a fault reported, no flow is made, so what stands in is never run.
    return this.attempt(() => compileExpression(source, { scope, place, isCondition })) ?? (() => null);
  }
}
