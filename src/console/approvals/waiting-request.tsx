import type { ReactNode } from "react";
import { hrefOf } from "../app/route.ts";
import { Icon } from "../ui/icon.tsx";
import { useRequest } from "./standing-request.ts";

/** A way to a run's request, if it has one at step `seq`. A fork's is in no inbox. */
export function WaitingRequest({ runId, seq }: { runId: string; seq: number }): ReactNode {
  if (!useRequest(runId, { also: seq }).data) return null;
  return (
    <a className="button" href={hrefOf("approvals", runId)}>
      <Icon name="inbox" />
      Waits for approval
    </a>
  );
}
