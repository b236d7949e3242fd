import "./insight.css";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import type { CatalogFlow } from "../../api/catalog.ts";
import type { Chart } from "../../api/chart.ts";
import type { Insight } from "../../api/insight.ts";
import { useApi, useCatalog } from "../app/queries.ts";
import { go, hrefOf, type Route, searchOf } from "../app/route.ts";
import { FlowChart } from "../chart/flow-chart.tsx";
import { boxOf, type Marks } from "../chart/marks.ts";
import { Card } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Findings } from "./findings.tsx";
import { figuresOn, LENSES, type LensName, ranked } from "./lenses.ts";
import { Totals } from "./totals.tsx";

const DAY_MS = 86_400_000;
const PERIODS = { "1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days", all: "All time" };
const LENS_NAMES = Object.fromEntries(Object.entries(LENSES).map(([key, { name }]) => [key, name])) as Record<
  LensName,
  string
>;

function among<T extends string>(
  options: Record<T, unknown>,
  given: string | undefined,
  usual: NoInfer<T>,
): T {
  return Object.hasOwn(options, given ?? "") ? (given as T) : usual;
}

export function InsightPage({ route }: { route: Route }): ReactNode {
  return (
    <Loaded query={useCatalog()} what="the flows">
      {({ flows }) => (
        <OfFlow flows={flows} name={route.subject ?? flows[0]?.name ?? ""} query={route.query} />
      )}
    </Loaded>
  );
}

function OfFlow({
  flows,
  name,
  query,
}: {
  flows: CatalogFlow[];
  name: string;
  query: Route["query"];
}): ReactNode {
  const days = among(PERIODS, query.days, "30");
  const lens = among(LENSES, query.show, "dropped");
  const since = useMemo(
    () => (days === "all" ? undefined : new Date(Date.now() - Number(days) * DAY_MS).toISOString()),
    [days],
  );
  const insight = useApi<Insight>(`insight/${name}${searchOf({ since })}`, { refetchOnWindowFocus: false });
  const change = (flow: string, more = {}): void =>
    go(hrefOf("insight", flow, { ...query, ...more }), { replace: true });
  const callable = flows.some((it) => it.name === name && it.calls);
  const call = callable && (
    <a className="button" href={hrefOf("call", name)}>
      Call {name}
    </a>
  );
  return (
    <>
      <div className="page-head">
        <h1>Insight</h1>
        <div className="row end">
          <select aria-label="Flow" value={name} onChange={({ target }) => change(target.value)}>
            {[...new Set([...flows.map((it) => it.name), name])].map((it) => (
              <option key={it}>{it}</option>
            ))}
          </select>
          <select
            aria-label="Period"
            value={days}
            onChange={({ target }) => change(name, { days: target.value })}
          >
            {Object.entries(PERIODS).map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </select>
        </div>
      </div>
      <Loaded query={insight} what="the figures">
        {(figures) =>
          figures.runs === 0 ? (
            <Empty icon="bars" title={`No runs of ${name} in this period`} action={call}>
              Choose a longer one, or {callable ? "place a call" : "start a run"}. Forks are not counted.
            </Empty>
          ) : (
            <>
              <Totals insight={figures} />
              <Drawn
                key={name}
                insight={figures}
                revision={flows.find((it) => it.name === name)?.revision}
                since={since}
                lensName={lens}
                onLens={(show) => change(name, { show })}
              />
            </>
          )
        }
      </Loaded>
    </>
  );
}

interface DrawnProps {
  insight: Insight;
  since: string | undefined;
  revision: string | undefined;
  lensName: LensName;
  onLens(name: LensName): void;
}

function Drawn({ insight, since, revision, lensName, onLens }: DrawnProps): ReactNode {
  const lens = LENSES[lensName];
  const findings = ranked(lens, insight);
  const [picked, pick] = useState<string>();
  const state = (findings.find((it) => it.state === picked) ?? findings[0])?.state;
  const marks = useCallback(
    (chart: Chart): Marks => ({
      figures: { tone: lens.tone, on: figuresOn(chart, lens, insight) },
      focus: state && boxOf(chart, state.split(",")[0] ?? "")?.id,
    }),
    [lens, insight, state],
  );
  const lenses = <Choice label="Show" options={LENS_NAMES} value={lensName} onChange={onLens} />;
  return (
    <div className="insight">
      <Card title="On the chart" aside={lenses}>
        <FlowChart flow={insight.flow} revision={revision} marks={marks} />
      </Card>
      <Findings
        flow={insight.flow}
        since={since}
        lens={lens}
        findings={findings}
        picked={state}
        pick={pick}
      />
    </div>
  );
}
