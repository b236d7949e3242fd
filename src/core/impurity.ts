import type { Flow } from "./flow.ts";

const IMPURE = /Date\.now\b|new Date\(\)|performance\.now\b|Math\.random\b|randomUUID\b|process\.env\b/;

/** What a machine's own code reads that no journal holds. It cannot see into the functions that the code calls. */
export function impurityIn({ machine }: Flow): string | undefined {
  const { actions, guards, delays } = machine.implementations;
  const seen = new Set<unknown>([machine.config, actions, guards, delays]);
  for (const item of seen) {
    const found = typeof item === "function" && IMPURE.exec(String(item));
    if (found) return found[0];
    // assign() and its kin are functions that keep the author's code in their properties.
    if (Object(item) === item) for (const part of Object.values(Object(item))) seen.add(part);
  }
  return undefined;
}
