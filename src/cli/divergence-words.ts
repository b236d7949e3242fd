import type { Difference, Divergence } from "../core/divergence.ts";
import { subjectOf } from "../runtime/audit-trail.ts";
import { table } from "./print.ts";

const MAX_VALUE = 400;

function shown(value: unknown): string {
  if (value === null || (Array.isArray(value) && value.length === 0)) return "nothing";
  const text = JSON.stringify(value);
  return text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE)}… (--json has it all)` : text;
}

export function nameOf({ what, field }: Difference): string {
  if (!field) return what;
  return what === "commands" || what === "snapshot" ? field : `${what} ${field}`;
}

/** Where in a flow a run diverged, in words that are the same for every run that did so there. */
export function placeOf({ input, stateBefore }: Divergence): string {
  if (!input) return "in the journal itself";
  const subject = String(subjectOf(input)).replace(/^\d+:(timer)?/, "");
  return stateBefore ? `in ${stateBefore}, on ${input.kind} ${subject}`.trim() : "at the start";
}

export function differenceLines({ differences, hint }: Divergence): string[] {
  const rows = differences
    .filter(({ what }) => what !== "journal")
    .flatMap((it) => [
      [nameOf(it), "stored", shown(it.recorded)],
      ["", "now", shown(it.replayed)],
    ]);
  return [...table(rows), ...(hint ? [hint] : [])].map((line) => `  ${line}`);
}
