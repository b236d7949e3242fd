export interface Box {
  /** Unique in the chart, and only letters, digits and underscores. */
  id: string;
  name: string;
  /** The state's dotted name, which is empty for the root. An `any` has its parent's. */
  state: string;
  /** `any` stands for every state beside it, as the source of what their parent does for them all. */
  kind: "state" | "parallel" | "final" | "history" | "any";
  notes: string[];
  initial?: string | undefined;
  boxes: Box[];
}

/** Every transition from one box to another. */
export interface Arrow {
  from: string;
  to: string;
  labels: string[];
  /** The same, without their guards. */
  events: string[];
  /** Their ids, as a step's `taken` has them. */
  transitions: string[];
}

/** A flow's states and transitions, with no layout. */
export interface Chart {
  root: Box;
  arrows: Arrow[];
}

export function allBoxes(box: Box): Box[] {
  return [box, ...box.boxes.flatMap(allBoxes)];
}
