import type { Fingerprint } from "./fingerprint.ts";

interface Table<T> {
  read: string[];
  results: Map<string, T>;
}

export function valuesOf(read: readonly string[], { fields }: Fingerprint): string {
  let key = "";
  for (const field of read) key += ` ${fields[field]}`;
  return key;
}

/** Results of pure work on a run. Each holds for every run with the same control that agrees in the fields it read. */
export class Memo<T> {
  readonly #byControl = new Map<number, Table<T>[]>();

  get(fingerprint: Fingerprint): T | undefined {
    for (const { read, results } of this.#byControl.get(fingerprint.control) ?? []) {
      const result = results.get(valuesOf(read, fingerprint));
      if (result !== undefined) return result;
    }
    return undefined;
  }

  set(fingerprint: Fingerprint, fields: ReadonlySet<string>, result: T): void {
    const tables = this.#byControl.get(fingerprint.control) ?? [];
    this.#byControl.set(fingerprint.control, tables);
    let table = tables.find(({ read }) => read.length === fields.size && read.every((it) => fields.has(it)));
    if (!table) {
      table = { read: [...fields], results: new Map() };
      tables.push(table);
    }
    table.results.set(valuesOf(table.read, fingerprint), result);
  }
}
