import { type ReactNode, useState } from "react";
import { useMay } from "../app/me.ts";
import { useCatalog } from "../app/queries.ts";
import { go, hrefOf } from "../app/route.ts";
import { useStore } from "../app/store.ts";
import { isUp } from "../call/call-state.ts";
import { callState, dial } from "../call/current-call.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { StateName } from "../ui/state-name.tsx";
import type { AtStep } from "./run-view.tsx";

export function ForkDialog({ timeline, step: chosen, onClose }: AtStep & { onClose(): void }): ReactNode {
  // A live run, or its recording, moves on behind the dialog.
  const [step] = useState(chosen);
  const [effects, setEffects] = useState(false);
  const { run } = timeline;
  const flow = useCatalog().data?.flows.find(({ name }) => name === run.flow);
  const allowed = useMay("administer");
  const calling = isUp(useStore(callState));
  const open = timeline.effects
    .filter(({ startedSeq, endedSeq }) => startedSeq <= step.seq && (endedSeq ?? Infinity) > step.seq)
    .map(({ name }) => name);
  const obstacle = [
    !allowed && "A fork needs the right to administer.",
    !flow && `This server does not serve ${run.flow}.`,
    !step.replayed && `This step cannot be rebuilt here. ${timeline.unreplayed ?? ""}`,
    !step.replayed?.callable &&
      "No call can go on from this step. Choose one at which the caller was on the line.",
  ].find(Boolean);

  return (
    <Dialog title={`Fork from step ${step.seq}`} onClose={onClose}>
      <p>
        A new run starts in <StateName state={step.state} /> with all that this one knew then, and you take
        the caller's place. This run stays as it is.
      </p>
      <Notice>{obstacle || (calling && "This ends the call that you are on.")}</Notice>
      {flow && !obstacle && (
        <>
          <label className="tick">
            <input type="checkbox" checked={effects} onChange={({ target }) => setEffects(target.checked)} />
            Run its effects for real
          </label>
          <p className={effects ? "notice bad" : "aside"}>
            {effects
              ? `Money can move and bookings can change, for this caller, a second time.${open.length > 0 ? ` As soon as you press the button, it runs ${open.join(" and ")} again.` : ""}`
              : "No effect runs. One that this run also asked for with the same input ends as it did here. Any other parks the fork and ends the call. A secret that you key in again counts as another input, so fork from after it."}
          </p>
          <div className="row">
            <button
              type="button"
              className={effects ? "danger" : "primary"}
              onClick={() => {
                dial({ flow, fork: { runId: run.id, seq: step.seq, effects }, record: false });
                go(hrefOf("call", flow.name));
              }}
            >
              <Icon name="phone" />
              Fork and call
            </button>
          </div>
        </>
      )}
    </Dialog>
  );
}
