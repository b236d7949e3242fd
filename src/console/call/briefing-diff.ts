import { diffArrays } from "diff";
import type { EventOf } from "./page-event.ts";

type Briefing = Pick<EventOf<"briefing">, "instructions" | "tools">;

export interface DiffLine {
  text: string;
  change: "added" | "removed" | "same";
}

function compared(before: string[] | undefined, after: string[]): DiffLine[] {
  return diffArrays(before ?? after, after).flatMap(({ value, added, removed }) =>
    value.map((text): DiffLine => ({ text, change: added ? "added" : removed ? "removed" : "same" })),
  );
}

export function instructionLines(before: Briefing | undefined, after: Briefing): DiffLine[] {
  return compared(before?.instructions.split("\n"), after.instructions.split("\n"));
}

export function toolLines(before: Briefing | undefined, after: Briefing): DiffLine[] {
  const lines = ({ tools }: Briefing): string[] => JSON.stringify(tools, null, 1).split("\n");
  return compared(before && lines(before), lines(after));
}

function offered({ tools }: Briefing): Record<"actions" | "lookups", string[]> {
  const actions: unknown = Object(tools.find(({ name }) => name === "take_action")?.parameters).properties
    ?.action?.enum;
  return {
    actions: Array.isArray(actions) ? actions.map(String) : [],
    lookups: tools
      .map(({ name }) => name)
      .filter((name) => name !== "take_action" && name !== "get_current_state"),
  };
}

/** Those that are offered now, and then those that have just been withdrawn. */
export function offerChanges(
  before: Briefing | undefined,
  after: Briefing,
  kind: "actions" | "lookups",
): DiffLine[] {
  const [then, now] = [offered(before ?? after)[kind], offered(after)[kind]];
  return [
    ...now.map((text): DiffLine => ({ text, change: then.includes(text) ? "same" : "added" })),
    ...then.filter((text) => !now.includes(text)).map((text): DiffLine => ({ text, change: "removed" })),
  ];
}
