import type { ELK, ElkExtendedEdge, ElkNode, ElkPoint } from "elkjs";
import { type Arrow, allBoxes, type Box, type Chart } from "../api/chart.ts";

export const FONT_SIZE = 12;
export const LINE_HEIGHT = 16;
export const PADDING = 10;
/** A monospaced letter, which needs no font to measure. */
const LETTER_WIDTH = FONT_SIZE * 0.62;
const MAX_LINE = 34;
const DOT = 10;

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Text extends Rectangle {
  lines: string[];
}

export interface Layout {
  width: number;
  height: number;
  /** Each comes after the one that it is in. Its first line is its name. */
  boxes: (Text & { box: Box })[];
  /** Where the arrows to initial states begin. */
  dots: Rectangle[];
  /** `id` is those of its two ends, with a space between. */
  arrows: { id: string; points: ElkPoint[]; label: Text | undefined }[];
}

const SPACING = {
  "elk.spacing.nodeNode": "24",
  "elk.spacing.edgeNode": "14",
  "elk.layered.spacing.nodeNodeBetweenLayers": "16",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  // Breaks loops where they turn back, so that a call reads from top to bottom.
  "elk.layered.cycleBreaking.strategy": "DEPTH_FIRST",
};

const WHOLE = {
  ...SPACING,
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
};

/** A label beside its arrow could be taken for the next arrow's. */
const ON_THE_LINE = { "elk.edgeLabels.inline": "true" };

function wrapped(text: string): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < MAX_LINE) lines[lines.length - 1] += ` ${word}`;
    else lines.push(last === undefined ? word : `  ${word}`);
  }
  return lines;
}

function sizeOf(lines: readonly string[]): Pick<Rectangle, "width" | "height"> {
  // From U+2E80 on, most letters are twice as wide.
  const columns = lines.map((line) => line.replace(/[\u{2e80}-\u{10ffff}]/gu, "..").length);
  return { width: Math.ceil(Math.max(...columns) * LETTER_WIDTH), height: lines.length * LINE_HEIGHT };
}

function linesOf({ name, kind, notes }: Box): string[] {
  return [kind === "parallel" || kind === "history" ? `${name} (${kind})` : name, ...notes.flatMap(wrapped)];
}

const dotIn = (box: Box): string => `dot_${box.id}`;

function nodeOf(box: Box): ElkNode {
  const text = sizeOf(linesOf(box));
  const [width, height] = [text.width + 2 * PADDING, text.height + 2 * PADDING];
  if (box.boxes.length === 0) return { id: box.id, width, height };
  return {
    id: box.id,
    children: [
      ...(box.initial ? [{ id: dotIn(box), width: DOT, height: DOT }] : []),
      ...box.boxes.map(nodeOf),
    ],
    layoutOptions: {
      ...SPACING,
      "elk.padding": `[top=${height},left=16,bottom=16,right=16]`,
      "elk.nodeSize.constraints": "MINIMUM_SIZE",
      // ELK turns a downward layout on its side, and this size with it, so both ways need the room.
      "elk.nodeSize.minimum": `(${Math.max(width, height)},${Math.max(width, height)})`,
    },
  };
}

function edgeOf({ from, to, labels }: Pick<Arrow, "from" | "to" | "labels">): ElkExtendedEdge {
  const lines = labels.flatMap(wrapped);
  return {
    id: `${from} ${to}`,
    sources: [from],
    targets: [to],
    labels:
      lines.length > 0 ? [{ text: lines.join("\n"), ...sizeOf(lines), layoutOptions: ON_THE_LINE }] : [],
  };
}

function rectangleOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Rectangle> = {}): Rectangle {
  return { x, y, width, height };
}

function allElkNodes(node: ElkNode): ElkNode[] {
  return [node, ...(node.children ?? []).flatMap(allElkNodes)];
}

/** `elk` is given, because a page must run it in a worker. */
export async function layOut({ root, arrows }: Chart, elk: ELK): Promise<Layout> {
  const boxes = allBoxes(root);
  const starts = boxes.flatMap((box) =>
    box.initial ? [{ from: dotIn(box), to: box.initial, labels: [] }] : [],
  );
  const edges = [...starts, ...arrows].map(edgeOf);
  const graph: ElkNode = { id: "chart", layoutOptions: WHOLE, children: [nodeOf(root)], edges };
  const laid = await elk.layout(graph);
  const placed = new Map(allElkNodes(laid).map((node) => [node.id, node]));
  const { width, height } = rectangleOf(laid);
  return {
    width,
    height,
    boxes: boxes.map((box) => ({ box, lines: linesOf(box), ...rectangleOf(placed.get(box.id)) })),
    dots: starts.map(({ from }) => rectangleOf(placed.get(from))),
    arrows: (laid.edges ?? []).map(({ id, sections = [], labels: [label] = [] }) => ({
      id,
      points: sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
        startPoint,
        ...bendPoints,
        endPoint,
      ]),
      label: label && { lines: (label.text ?? "").split("\n"), ...rectangleOf(label) },
    })),
  };
}
