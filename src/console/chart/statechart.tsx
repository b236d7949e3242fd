import "./chart.css";
import { type ReactNode, useState } from "react";
import { allBoxes, type Box, type Chart } from "../../api/chart.ts";
import type { Layout } from "../../chart/layout.ts";
import { Scroll } from "../ui/card.tsx";
import { IconButton } from "../ui/icon.tsx";
import { Loaded } from "../ui/states.tsx";
import { Drawing } from "./drawing.tsx";
import { useLayout } from "./laid-out.ts";
import { boxOf, type Marks } from "./marks.ts";
import { useViewport } from "./viewport.ts";

const NO_MARKS: Marks = {};
const ZOOM_STEP = 1.25;

interface Props {
  chart: Chart;
  marks?: Marks;
  /** Whether it starts with guards and notes shown. */
  detailed?: boolean;
  /** More buttons for its toolbar. */
  tools?: ReactNode;
}

/** Fills its parent, which must be a column with a height, such as a card. */
export function Statechart({ chart, marks = NO_MARKS, detailed: atFirst = false, tools }: Props): ReactNode {
  const [detailed, setDetailed] = useState(atFirst);
  const laid = useLayout(chart, detailed);
  return (
    <div className="statechart" aria-busy={laid.isFetching}>
      <Loaded query={laid} what="the chart">
        {(it) => <Pane {...it} marks={marks} />}
      </Loaded>
      <div className="chart-tools options">
        <button type="button" aria-pressed={detailed} onClick={() => setDetailed(!detailed)}>
          Guards
        </button>
        {tools}
      </div>
    </div>
  );
}

function firstIn(box: Box): Box {
  const first = box.boxes.find(({ id }) => id === box.initial) ?? box.boxes[0];
  return first ? firstIn(first) : box;
}

function Pane({ chart, layout, marks }: { chart: Chart; layout: Layout; marks: Marks }): ReactNode {
  const { state, focus, taken = [] } = marks;
  // Of parallel regions, the one that has just moved.
  const active = state?.split(",").map((name) => boxOf(chart, name)) ?? [];
  const moved = chart.arrows.filter(({ transitions }) => transitions.some((id) => taken.includes(id)));
  const latest = active.find((box) => moved.some(({ to }) => to === box?.id)) ?? active[0];
  const wanted = focus ?? (latest ?? firstIn(chart.root)).id;
  const view = useViewport(
    layout,
    layout.boxes.find(({ box }) => box.id === wanted),
  );
  const states = allBoxes(chart.root).filter(({ kind }) => kind !== "any").length - 1;
  return (
    <>
      <Scroll label="Chart" className="chart-pane" ref={view.ref} onPointerMove={view.drag}>
        <svg
          role="img"
          aria-label={`The ${states} states of ${chart.root.name}${state ? `. It is in ${state}` : ""}.`}
          viewBox={`0 0 ${layout.width} ${layout.height}`}
          width={layout.width * view.scale}
          height={layout.height * view.scale}
        >
          <Drawing scale={view.scale} chart={chart} layout={layout} marks={marks} />
        </svg>
      </Scroll>
      <div className="chart-tools zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => view.zoom(1 / ZOOM_STEP)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => view.zoom(ZOOM_STEP)} />
        <IconButton
          icon="fit"
          label="Show the whole chart"
          aria-pressed={view.whole}
          onClick={view.toggleWhole}
        />
      </div>
    </>
  );
}
