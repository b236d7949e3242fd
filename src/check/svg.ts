import Elk from "elkjs";
import type { Chart } from "../api/chart.ts";
import {
  FONT_SIZE,
  type Layout,
  LINE_HEIGHT,
  layOut,
  PADDING,
  type Rectangle,
  type Text,
} from "../chart/layout.ts";

// Plain colours and no variables, which not every program that shows SVG knows.
function colours(paper: string, group: string, box: string, ink: string, faint: string): string {
  return `.paper{fill:${paper}} .box{fill:${box};stroke:${faint}} .group,.any,.backing{fill:${group}} .final{stroke:${ink}} text,.dot{fill:${ink}} .note,.head{fill:${faint}} .arrow{stroke:${faint}}`;
}

const STYLE = [
  `text{font:${FONT_SIZE}px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;white-space:pre}`,
  ".name{font-weight:bold} .arrow{fill:none} .final{stroke-width:3} .any,.parallel{stroke-dasharray:4 3}",
  colours("#fff", "#f7f8fa", "#e8effb", "#1b2230", "#566074"),
  `@media (prefers-color-scheme:dark){${colours("#10141b", "#171c26", "#233049", "#e8ecf4", "#a1acc0")}}`,
].join("\n");

const HEAD =
  '<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path class="head" d="M0 0L8 4L0 8z"/></marker>';

/** XML has no way to write a control character or half of a surrogate pair. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>]/g, (it) => `&#${it.charCodeAt(0)};`);
}

const round = (value: number): number => Math.round(value * 10) / 10;

function textOf(line: string, style: string, x: number, top: number, row: number): string {
  const y = top + row * LINE_HEIGHT + FONT_SIZE;
  return `<text class="${style}" x="${round(x)}" y="${round(y)}">${escaped(line)}</text>`;
}

function rectangleOf(style: string, { x, y, width, height }: Rectangle): string {
  return `<rect class="${style}" x="${round(x)}" y="${round(y)}" width="${round(width)}" height="${round(height)}" rx="6"/>`;
}

function drawnBox({ box, lines, ...at }: Layout["boxes"][number]): string[] {
  return [
    rectangleOf(`box ${box.kind}${box.boxes.length > 0 ? " group" : ""}`, at),
    ...lines.map((line, row) =>
      textOf(line, row === 0 ? "name" : "note", at.x + PADDING, at.y + PADDING, row),
    ),
  ];
}

function drawnDot({ x, y, width }: Rectangle): string {
  return `<circle class="dot" cx="${round(x + width / 2)}" cy="${round(y + width / 2)}" r="${width / 2}"/>`;
}

function drawnArrow({ points }: Layout["arrows"][number]): string {
  const path = points.map(({ x, y }) => `${round(x)} ${round(y)}`).join("L");
  return `<path class="arrow" d="M${path}" marker-end="url(#head)"/>`;
}

function drawnLabel(label: Text): string[] {
  return [
    rectangleOf("backing", label),
    ...label.lines.map((line, row) => textOf(line, "label", label.x, label.y, row)),
  ];
}

/** A picture that stands alone: it has no script, and loads no font or other file. */
export async function svgOf(chart: Chart): Promise<string> {
  const { boxes, dots, arrows, ...size } = await layOut(chart, new Elk.default());
  const [width, height] = [Math.ceil(size.width), Math.ceil(size.height)];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>The states of ${escaped(chart.root.name)}</title>`,
    `<style>${STYLE}</style>`,
    `<defs>${HEAD}</defs>`,
    `<rect class="paper" width="${width}" height="${height}"/>`,
    ...boxes.flatMap(drawnBox),
    ...dots.map(drawnDot),
    ...arrows.map(drawnArrow),
    ...arrows.flatMap(({ label }) => (label ? drawnLabel(label) : [])),
    "</svg>",
    "",
  ].join("\n");
}
