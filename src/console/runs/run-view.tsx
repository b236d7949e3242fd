import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Timeline, TimelineStep } from "../../api/timeline.ts";
import { ApiError } from "../app/api.ts";
import { useApi, useCatalog } from "../app/queries.ts";
import { go, hrefOf } from "../app/route.ts";
import { FlowChart } from "../chart/flow-chart.tsx";
import type { Marks } from "../chart/marks.ts";
import { Card } from "../ui/card.tsx";
import { StateName } from "../ui/state-name.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Evidence } from "./evidence.tsx";
import { RunHead } from "./run-head.tsx";
import { Scrubber } from "./scrubber.tsx";
import { StepDetails } from "./step-details.tsx";
import { Steps } from "./steps.tsx";

const LIVE_POLL_MS = 1_000;
const WAITING_POLL_MS = 4_000;
/** Safari refuses more than 100 changes of address in 10 s, which scrubbing would make. */
const ADDRESS_MS = 300;

function pollOf(timeline: Timeline | undefined): number | false {
  if (!timeline) return false;
  if (timeline.run.live || timeline.effects.some(({ status }) => status === "running")) return LIVE_POLL_MS;
  return ["active", "parked"].includes(timeline.run.status) && WAITING_POLL_MS;
}

export function RunView({ id, linkedStep }: { id: string; linkedStep: number | undefined }): ReactNode {
  const query = useApi<Timeline>(`runs/${id}/timeline`, {
    refetchInterval: ({ state }) => pollOf(state.data),
  });
  /** Unset, it follows the last step. */
  const [held, hold] = useState(linkedStep);
  useEffect(() => hold(linkedStep), [linkedStep]);
  useEffect(() => {
    if (held === linkedStep) return;
    const timer = setTimeout(() => {
      if (location.hash.startsWith(hrefOf("runs", id)))
        go(hrefOf("runs", id, { step: held }), { replace: true });
    }, ADDRESS_MS);
    return () => clearTimeout(timer);
  }, [id, held, linkedStep]);

  if (query.error instanceof ApiError && query.error.status === 404)
    return (
      <Empty icon="search" title="There is no such run" level={1}>
        It may have been erased, or be past its retention. <a href={hrefOf("runs")}>Search the runs</a>.
      </Empty>
    );
  return (
    <Loaded query={query} what="the run">
      {(timeline) => {
        const { steps } = timeline;
        const step = steps.find(({ seq }) => seq === held) ?? steps.at(-1);
        const choose = (seq: number): void => hold(seq >= steps.length ? undefined : Math.max(1, seq));
        return step && <Shown timeline={timeline} step={step} choose={choose} />;
      }}
    </Loaded>
  );
}

export interface AtStep {
  timeline: Timeline;
  step: TimelineStep;
  choose(seq: number): void;
}

function Shown(at: AtStep): ReactNode {
  const { timeline, step } = at;
  const revision = useCatalog().data?.flows.find(({ name }) => name === timeline.run.flow)?.revision;
  const marks = useMemo((): Marks => {
    const past = timeline.steps.filter(({ seq, version }) => seq <= step.seq && version === step.version);
    return {
      state: step.state,
      taken: step.replayed?.taken ?? [],
      trodden: [...new Set(past.flatMap(({ replayed }) => replayed?.taken ?? []))],
      visited: [...new Set(past.flatMap(({ entered }) => entered))],
    };
  }, [timeline, step]);
  const title = (
    <>
      Machine
      <span id="state">
        <StateName state={step.state} />
      </span>
    </>
  );
  return (
    <>
      <RunHead {...at} />
      <Scrubber {...at} />
      <div className="run-panes">
        <Steps {...at} />
        <Card title={title} className="machine">
          <FlowChart flow={timeline.run.flow} version={step.version} revision={revision} marks={marks} />
        </Card>
        <div className="column">
          <StepDetails {...at} />
          <Evidence {...at} />
        </div>
      </div>
    </>
  );
}
