import { type Arrow, allBoxes, type Box, type Chart } from "../../api/chart.ts";

/** A figure that is drawn on a box or an arrow. `weight` is from 0 to 1. */
export interface Figure {
  text: string;
  weight: number;
}

/** What is lit on a chart. */
export interface Marks {
  /** Dotted, with one name for each parallel region, joined by commas. */
  state?: string | undefined;
  visited?: readonly string[];
  /** The ids of the last step's transitions, and of all that came before. */
  taken?: readonly string[];
  trodden?: readonly string[];
  /** By a box's id, and by an `arrowId`. */
  figures?: { tone: "bad" | "warn" | "info"; on: ReadonlyMap<string, Figure> };
  /** The box to bring into view, if not the active one. */
  focus?: string | undefined;
}

export function arrowId({ from, to }: Pick<Arrow, "from" | "to">): string {
  return `${from} ${to}`;
}

export function holds({ state, kind }: Box, name: string): boolean {
  return kind !== "any" && state !== "" && (name === state || name.startsWith(`${state}.`));
}

/** The innermost box that shows a state, which for one inside a folded form is the form's. */
export function boxOf({ root }: Chart, name: string): Box | undefined {
  return allBoxes(root).findLast((box) => holds(box, name));
}
