import type { JournalEntry } from "../../core/entry.ts";
import { isRecord, type Json } from "../../core/json.ts";
import { listOf } from "../../core/words.ts";
import type { Goal } from "./goals.ts";

export interface Started {
  effect: string;
  input: Json;
}

export interface Played {
  /** After the last turn, and before the hang-up. */
  state: string;
  started: Started[];
}

/** A retry, or a later step of a saga, is not another start. */
export function playedIn(journal: readonly JournalEntry[]): Played {
  const starts = journal.flatMap(({ commands }) => commands.filter((it) => it.kind === "start_effect"));
  const once = new Map(
    starts.map(({ key, saga, name, input }) => [saga?.key ?? key, { effect: name, input }]),
  );
  const end = journal.findIndex(({ input }) => input.kind === "hangup");
  const last = journal.at(end < 0 ? -1 : end - 1);
  return { state: last?.stateAfter ?? "", started: [...once.values()] };
}

/** Only the fields that are named count. A number stands for its digits too, as YAML cannot tell 1234 is an id. */
function fits(wanted: Json, found: Json | undefined): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(found) && found.length === wanted.length && wanted.every((it, at) => fits(it, found[at]))
    );
  if (isRecord(wanted))
    return Object.entries(wanted).every(
      ([key, it]) => isRecord(found) && fits(it as Json, found[key] as Json),
    );
  return wanted === found || (typeof wanted === "number" && String(wanted) === found);
}

function times(count: number): string {
  return count === 1 ? "once" : `${count} times`;
}

/** Whether an effect has started too often or with another input, which no further turn could mend. */
export function overstepped({ starts }: Pick<Goal, "starts">, { started }: Played): boolean {
  return [...starts].some(([name, wanted]) =>
    started
      .filter(({ effect }) => effect === name)
      .some(({ input }, at) => at >= wanted.length || !fits(wanted[at] as Json, input)),
  );
}

/** Each way in which a try missed its goal. */
export function missesOf({ states, starts }: Pick<Goal, "states" | "starts">, played: Played): string[] {
  const within = (name: string): boolean =>
    played.state.split(",").some((leaf) => `${leaf.trim()}.`.startsWith(`${name}.`));
  const misses =
    states.length === 0 || states.some(within)
      ? []
      : [`It ended in ${played.state}, and not in ${listOf(states, "or")}.`];
  for (const [name, wanted] of starts) {
    const found = played.started.filter(({ effect }) => effect === name).map(({ input }) => input);
    if (found.length === wanted.length) {
      const unfit = wanted.flatMap((it, at) => (fits(it, found[at]) ? [] : [[found[at], it]]));
      for (const pair of unfit)
        misses.push(`${name} started with ${pair.map((it) => JSON.stringify(it)).join(", and not with ")}.`);
    } else if (wanted.length === 0) misses.push(`${name} started, and must not.`);
    else if (found.length === 0) misses.push(`${name} did not start.`);
    else misses.push(`${name} started ${times(found.length)}, and not ${times(wanted.length)}.`);
  }
  return misses;
}
