import type { Command } from "commander";
import { printable } from "./printable.ts";
import { UsageError } from "./usage-error.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const ISO = /^([1-9]\d{3}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

export function runId(text: string): string {
  const id = text.trim().toLowerCase();
  if (/^(-?[\da-f]){1,32}-?$/.test(id)) return id;
  throw new UsageError(`"${printable(text)}" is not a run's id, or the start of one. See: ringfence runs`);
}

/** An unset shell variable must not turn a filter into none. */
export function someText(text: string): string {
  if (text.trim()) return text;
  throw new UsageError("A flag was given an empty value.");
}

/** `--flow` is a path in other commands. Here one would match nothing, and look like an answer. */
export function flowName(text: string): string {
  if (/^[a-z][a-z0-9-]*$/.test(someText(text))) return text;
  throw new UsageError(`Here --flow takes a flow's name, such as bank, and not "${printable(text)}".`);
}

/** Of two values the last would win, so `erase --number A --number B` would leave A's runs and say nothing. */
export function refuseRepeats(command: Command, repeatable?: string): void {
  const given = new Set<string>();
  for (const option of command.options.filter((it) => it.required && it.name() !== repeatable)) {
    command.on(`option:${option.name()}`, () => {
      if (given.has(option.name())) throw new UsageError(`${option.long} can be given only once.`);
      given.add(option.name());
    });
  }
}

export function count(most = 2 ** 31 - 1): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new UsageError(`"${text}" is not a whole number from 1 to ${most}.`);
  };
}

/** In ISO form. A day starts at midnight UTC, and a time of day needs its zone. */
export function moment(text: string): string {
  const [, amount, unit = ""] = /^(\d{1,5})([mhd])$/.exec(text) ?? [];
  if (amount) return new Date(Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0)).toISOString();
  const day = ISO.exec(text)?.[1];
  // Date takes 30 February as a day in March.
  if (day && Number.isFinite(Date.parse(text)) && new Date(day).toISOString().startsWith(day))
    return new Date(text).toISOString();
  throw new UsageError(
    `"${text}" is not a time. Write 7d, 12h or 30m, a day such as 2026-01-31, or a time with its zone such as 2026-01-31T09:00Z.`,
  );
}

/** Wrapped, because a flag's value of null would be taken for none. */
export function json(text: string): { value: unknown } {
  try {
    return { value: JSON.parse(text) };
  } catch {
    throw new UsageError(`--done takes JSON, in quotes for the shell, as in --done '{"reference":"1001"}'.`);
  }
}
