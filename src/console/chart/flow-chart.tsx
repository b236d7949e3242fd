import { keepPreviousData } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { allBoxes, type Chart } from "../../api/chart.ts";
import { ApiError } from "../app/api.ts";
import { useApi } from "../app/queries.ts";
import { searchOf } from "../app/route.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Marks } from "./marks.ts";
import { Statechart } from "./statechart.tsx";

interface Props {
  flow: string;
  /** Left out, the one that is served. */
  version?: number | undefined;
  /** The chart is fetched again only when this changes. */
  revision: string | undefined;
  marks: Marks | ((chart: Chart) => Marks);
}

export function FlowChart({ flow, version, revision, marks }: Props): ReactNode {
  const [expand, setExpand] = useState(false);
  const query = useApi<Chart>(`catalog/${flow}/chart${searchOf({ version, expand })}`, {
    also: revision,
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
  });
  const { data, error } = query;
  const lit = useMemo(() => (typeof marks === "function" ? data && marks(data) : marks), [marks, data]);
  if (error instanceof ApiError && error.status === 404)
    return (
      <Empty icon="machine" title="There is no chart to show">
        {error.message}
      </Empty>
    );
  const folds =
    data && allBoxes(data.root).some(({ notes }) => notes.some((it) => /^(form |agenda$)/.test(it)));
  const tools = folds && (
    <button type="button" aria-pressed={expand} onClick={() => setExpand(!expand)}>
      Inside forms
    </button>
  );
  return (
    <Loaded query={query} what="the chart">
      {(chart) => <Statechart chart={chart} marks={lit} tools={tools} />}
    </Loaded>
  );
}
