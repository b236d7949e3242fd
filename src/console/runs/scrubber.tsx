import type { ReactNode } from "react";
import type { TimelineStep } from "../../api/timeline.ts";
import { IconButton } from "../ui/icon.tsx";
import { Player } from "./player.tsx";
import type { AtStep } from "./run-view.tsx";

/** More than this would be a solid bar. */
const MAX_TICKS = 200;

export function toneOf(
  { refusal, kind, seq }: TimelineStep,
  { consents, effects }: AtStep["timeline"],
): string {
  const ended = effects.find(({ endedSeq }) => endedSeq === seq)?.status;
  if (refusal || ended === "failed" || ended === "unknown") return "bad";
  if (kind === "decision" || consents.some((it) => it.seq === seq)) return "warn";
  if (kind === "effect") return "info";
  return kind === "action" ? "good" : "plain";
}

export function Scrubber(at: AtStep): ReactNode {
  const { timeline, step, choose } = at;
  const { steps } = timeline;
  const [first, last] = [step.seq === 1, step.seq === steps.length];
  return (
    <div className="card scrubber">
      <div className="scrub">
        <IconButton
          icon="left"
          label="Step back"
          aria-disabled={first}
          onClick={() => choose(step.seq - 1)}
        />
        <div className="track">
          <input
            type="range"
            aria-label="Step"
            aria-valuetext={`${step.seq} of ${steps.length}: ${step.title}`}
            min={1}
            max={steps.length}
            value={step.seq}
            onChange={({ target }) => choose(target.valueAsNumber)}
          />
          <div className="ticks" aria-hidden="true">
            {steps.length <= MAX_TICKS &&
              steps.map((it) => <i key={it.seq} className={toneOf(it, timeline)} />)}
          </div>
        </div>
        <IconButton icon="right" label="Step on" aria-disabled={last} onClick={() => choose(step.seq + 1)} />
        <p className="aside">
          {step.seq} of {steps.length}
        </p>
      </div>
      {(timeline.run.call || timeline.run.forkedFrom) && <Player {...at} />}
    </div>
  );
}
