import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { post } from "../app/api.ts";
import { useMay } from "../app/me.ts";
import { queries } from "../app/queries.ts";
import { hrefOf } from "../app/route.ts";
import { WaitingRequest } from "../approvals/waiting-request.tsx";
import { exactText } from "../ui/exact-text.ts";
import { between, dateTime, dollars, duration } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { ForkDialog } from "./fork-dialog.tsx";
import { callerOf, Status } from "./run-status.tsx";
import type { AtStep } from "./run-view.tsx";
import { SaveTestDialog } from "./save-test-dialog.tsx";

function Parked({ id }: { id: string }): ReactNode {
  const retry = useMutation({
    mutationFn: () => post(`runs/${id}/retry`),
    onSettled: () => queries.invalidateQueries({ queryKey: [`runs/${id}/timeline`] }),
  });
  return (
    <div className="notice bad row">
      <p>
        This run is parked. Mend the cause and retry it, or say how an effect ended with{" "}
        <code>ringfence runs settle</code>. <span role="alert">{retry.error?.message}</span>
      </p>
      {useMay("administer") && (
        <button type="button" disabled={retry.isPending} onClick={() => retry.mutate()}>
          Retry
        </button>
      )}
    </div>
  );
}

export function RunHead(at: AtStep): ReactNode {
  const { run, cost, identities, effectsAre, unreplayed, steps } = at.timeline;
  const [dialog, setDialog] = useState<"fork" | "test">();
  const close = (): void => setDialog(undefined);
  const facts = [
    `version ${run.flowVersion}`,
    !run.forkedFrom && callerOf(run),
    identities.length > 0 && `verified as ${identities.join(", ")}`,
    dateTime(run.startedAt),
    duration(between(run.startedAt, run.updatedAt)),
    cost.responses > 0 && dollars(cost),
  ];
  return (
    <>
      <div className="page-head run-head">
        <a className="button icon-button" href={hrefOf("runs")} aria-label="All runs" title="All runs">
          <Icon name="left" />
        </a>
        <div className="run-title">
          <div className="row">
            <h1>
              {run.flow} <code title={run.id}>{run.id.slice(0, 8)}</code>
            </h1>
            <Status run={run} />
            {effectsAre === "off" && <span className="tag">Effects off</span>}
          </div>
          <p className="aside">
            {run.forkedFrom && (
              <>
                <a href={hrefOf("runs", run.forkedFrom)}>{callerOf(run)}</a>
                {" · "}
              </>
            )}
            {exactText(facts.filter(Boolean).join(" · "))}
          </p>
        </div>
        <div className="row end">
          {run.status === "active" && <WaitingRequest runId={run.id} seq={steps.length} />}
          <button type="button" onClick={() => setDialog("test")}>
            <Icon name="download" />
            Save as a test
          </button>
          {(run.call || run.forkedFrom) && (
            <button type="button" className="primary" onClick={() => setDialog("fork")}>
              <Icon name="fork" />
              Fork from step {at.step.seq}
            </button>
          )}
        </div>
      </div>
      {run.status === "parked" && <Parked id={run.id} />}
      <Notice>{unreplayed}</Notice>
      {dialog === "fork" && <ForkDialog {...at} onClose={close} />}
      {dialog === "test" && <SaveTestDialog runId={run.id} onClose={close} />}
    </>
  );
}
