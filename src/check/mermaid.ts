import { allBoxes, type Box, type Chart } from "../api/chart.ts";

/** Mermaid reads HTML, Markdown, comments and its own keywords inside a label. These could start one. */
const MARKUP =
  /[^\p{L}\p{N} .,_()[\]=|+'!?…]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\[(?=\[)|\](?=\()|(?<=direction) /giu;

function escaped(text: string): string {
  return text.replace(MARKUP, (it) => `#${it.codePointAt(0)};`);
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function inside({ kind, initial, boxes }: Box): string[] {
  if (kind === "parallel") return boxes.flatMap((box, at) => [...(at > 0 ? ["--"] : []), ...declared(box)]);
  return [
    ...boxes.flatMap(declared),
    ...(initial ? [`[*] --> ${initial}`] : []),
    ...boxes.filter((box) => box.kind === "final").map((box) => `${box.id} --> [*]`),
  ];
}

function declared(box: Box): string[] {
  const { id, name, kind, notes, boxes } = box;
  const title = kind === "history" ? `${name} (history)` : name;
  if (boxes.length === 0) return [`state "${[title, ...notes].map(escaped).join("<br>")}" as ${id}`];
  // A box with states in it has room for only one line.
  const heading = notes.length > 0 ? `${title} (${notes.join(" | ")})` : title;
  return [`state "${escaped(heading)}" as ${id} {`, ...indented(inside(box)), "}"];
}

export function mermaidOf({ root, arrows }: Chart): string {
  const needsBox =
    root.kind === "parallel" ||
    root.notes.length > 0 ||
    arrows.some(({ from, to }) => from === root.id || to === root.id);
  const stands = allBoxes(root).filter((box) => box.kind === "any");
  const lines = [
    ...(needsBox ? declared(root) : inside(root)),
    ...arrows.map(({ from, to, labels }) => `${from} --> ${to}: ${labels.map(escaped).join("<br>")}`),
    ...(stands.length > 0
      ? ["classDef any stroke-dasharray:4 3", `class ${stands.map((box) => box.id).join(",")} any`]
      : []),
  ];
  return ["stateDiagram-v2", ...indented(lines), ""].join("\n");
}
