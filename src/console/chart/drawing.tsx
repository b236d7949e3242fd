import { type CSSProperties, memo, type ReactNode } from "react";
import type { Arrow, Chart } from "../../api/chart.ts";
import {
  FONT_SIZE,
  type Layout,
  LINE_HEIGHT,
  PADDING,
  type Rectangle,
  type Text,
} from "../../chart/layout.ts";
import { arrowId, type Figure, holds, type Marks } from "./marks.ts";

type Point = { x: number; y: number };

const CORNER = 7;
const HEAD = 7;

function toward(from: Point, to: Point, most: number): Point {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const share = Math.min(most, length / 2) / length;
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function roundedPath(points: Point[]): string {
  const at = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before) return `M${at(point)}`;
      if (!after) return `L${at(toward(point, before, HEAD / 2))}`;
      return `L${at(toward(point, before, CORNER))}Q${at(point)} ${at(toward(point, after, CORNER))}`;
    })
    .join("");
}

function Head({ points }: { points: Point[] }): ReactNode {
  const [before, end] = points.slice(-2);
  if (!before || !end) return null;
  const angle = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return (
    <path
      className="head"
      d={`M0 0l-${HEAD} -3.5v7z`}
      transform={`translate(${end.x} ${end.y}) rotate(${angle})`}
    />
  );
}

function Lines({ text, inset }: { text: Text; inset: number }): ReactNode {
  return [...text.lines.entries()].map(([row, line]) => (
    <text key={row} x={text.x + inset} y={text.y + inset + row * LINE_HEIGHT + FONT_SIZE}>
      {line}
    </text>
  ));
}

interface BadgeProps {
  name: string;
  on: Rectangle;
  figure: Figure | undefined;
  scale: number;
}

/** On a corner, clear of most arrows. It stays readable however far the chart is zoomed out. */
function Badge({ name, on, figure, scale }: BadgeProps): ReactNode {
  if (!figure) return null;
  const width = figure.text.length * FONT_SIZE * 0.6 + 12;
  const place = `translate(${on.x + on.width} ${on.y}) scale(${Math.max(1, 0.9 / scale)}) translate(${-width * 0.4} -12)`;
  return (
    <g className="badge" data-on={name} transform={place}>
      <rect width={width} height={18} rx={9} />
      <text x={6} y={13.2}>
        {figure.text}
      </text>
    </g>
  );
}

function classes(names: Record<string, unknown>): string {
  return Object.keys(names)
    .filter((name) => names[name])
    .join(" ");
}

function weighed(figure: Figure | undefined): CSSProperties | undefined {
  return figure && ({ "--weight": figure.weight } as CSSProperties);
}

function frame({ x, y, width, height }: Rectangle, grown = 0): Rectangle {
  return { x: x - grown, y: y - grown, width: width + 2 * grown, height: height + 2 * grown };
}

export const Drawing = memo(
  ({
    chart,
    layout,
    marks,
    scale,
  }: {
    chart: Chart;
    layout: Layout;
    marks: Marks;
    scale: number;
  }): ReactNode => {
    const { state, visited = [], taken = [], trodden = [], figures } = marks;
    const active = state?.split(",") ?? [];
    const declared = new Map(chart.arrows.map((arrow) => [arrowId(arrow), arrow]));
    const among = (arrow: Arrow | undefined, ids: readonly string[]): boolean =>
      arrow?.transitions.some((id) => ids.includes(id)) ?? false;
    const arrows = layout.arrows
      .map((laid) => {
        const [arrow, figure] = [declared.get(laid.id), figures?.on.get(laid.id)];
        const lit = { taken: among(arrow, taken), trodden: among(arrow, trodden), figured: figure };
        return { ...laid, arrow, figure, lit, rank: lit.taken || figure ? 2 : Number(lit.trodden) };
      })
      .sort((a, b) => a.rank - b.rank);
    const boxes = layout.boxes.slice(1);

    return (
      <g className={figures?.tone}>
        {boxes.map(({ box, ...at }) => {
          const figure = figures?.on.get(box.id);
          const lit = {
            [`box ${box.kind}`]: true,
            [box.boxes.length > 0 ? "group" : "leaf"]: true,
            active: active.some((name) => holds(box, name)),
            visited: visited.some((name) => holds(box, name)),
            focused: box.id === marks.focus,
            figured: figure,
          };
          return (
            <g
              key={box.id}
              className={classes(lit)}
              style={weighed(figure)}
              data-state={box.kind === "any" ? undefined : box.state}
            >
              <title>{[box.state, ...box.notes].join("\n")}</title>
              <rect className="halo" {...frame(at, 4)} rx={11} />
              <rect className="face" {...frame(at)} rx={8} />
              {box.kind === "final" && <rect className="inner" {...frame(at, -3)} rx={5} />}
              <Lines text={at} inset={PADDING} />
            </g>
          );
        })}
        {layout.dots.map(({ x, y, width }) => (
          <circle key={`${x} ${y}`} className="dot" cx={x + width / 2} cy={y + width / 2} r={width / 2} />
        ))}
        {arrows.map(({ id, points, lit, figure }) => (
          <g key={id} className={classes({ arrow: true, ...lit })} style={weighed(figure)}>
            <path className="shaft" d={roundedPath(points)} />
            <Head points={points} />
          </g>
        ))}
        {arrows.map(
          ({ id, label, arrow, lit }) =>
            label && (
              <g key={id} className={classes({ label: true, ...lit })}>
                <title>{arrow?.labels.join("\n")}</title>
                <rect {...frame(label, 2)} rx={5} />
                <Lines text={label} inset={0} />
              </g>
            ),
        )}
        {arrows.map(
          ({ id, label, figure }) =>
            label && (
              <Badge
                scale={scale}
                key={id}
                name={label.lines.join()}
                on={{ ...label, y: label.y - 4 }}
                figure={figure}
              />
            ),
        )}
        {boxes.map(({ box, ...at }) => (
          <Badge scale={scale} key={box.id} name={box.state} on={at} figure={figures?.on.get(box.id)} />
        ))}
      </g>
    );
  },
);
