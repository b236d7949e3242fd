import { type ReactNode, useMemo } from "react";
import type { CatalogFlow } from "../../api/catalog.ts";
import { hrefOf } from "../app/route.ts";
import { FlowChart } from "../chart/flow-chart.tsx";
import type { Marks } from "../chart/marks.ts";
import { Card, Scroll } from "../ui/card.tsx";
import { StateName } from "../ui/state-name.tsx";
import type { CallState } from "./call-state.ts";

export function Machine({ call, flow }: { call: CallState; flow: CatalogFlow }): ReactNode {
  const { step, path, trodden, runId } = call;
  const state = step?.state ?? call.view?.state;
  const marks = useMemo(
    (): Marks => ({
      state,
      taken: step?.taken ?? [],
      trodden,
      visited: path.flatMap((it) => it.state.split(",")),
    }),
    [state, step, trodden, path],
  );

  const title = (
    <>
      Machine
      <span id="state">{state && <StateName state={state} />}</span>
    </>
  );
  const run = runId && (
    <a id="run-id" className="aside" href={hrefOf("runs", runId)}>
      Run {runId.slice(0, 8)}
    </a>
  );
  return (
    <Card title={title} aside={run} className="machine">
      <FlowChart key={flow.name} flow={flow.name} revision={flow.revision} marks={marks} />
      {path.length > 0 && (
        <Scroll label="Path" className="trail">
          <ol id="path">
            {path.map(({ id, state }) => (
              <li key={id} title={state}>
                {state.replace(/[^.,]*\./g, "").replaceAll(",", " + ")}
              </li>
            ))}
          </ol>
        </Scroll>
      )}
    </Card>
  );
}
