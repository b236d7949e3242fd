import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from "react";
import type { TimelineStep } from "../../api/timeline.ts";
import { Card } from "../ui/card.tsx";
import { exactText, fieldsText } from "../ui/exact-text.ts";
import { between, count, offset } from "../ui/format.ts";
import type { AtStep } from "./run-view.tsx";
import { toneOf } from "./scrubber.tsx";

interface RowProps {
  step: TimelineStep;
  startedAt: string;
  tone: string;
  selected: boolean;
}

const Row = memo(({ step, startedAt, tone, selected }: RowProps): ReactNode => {
  const { seq, title, source, detail, refusal, said, entered } = step;
  return (
    <div
      id={`step-${seq}`}
      role="option"
      tabIndex={-1}
      aria-selected={selected}
      data-seq={seq}
      className={`step ${tone}`}
    >
      <span className="when aside">{offset(between(startedAt, step.at))}</span>
      <div>
        <p className="what">
          <strong>{exactText(title)}</strong> <span className="aside">{source}</span>
          {refusal && <span className="tag bad">{refusal.reason}</span>}
        </p>
        {fieldsText(detail) && <code className="brief">{fieldsText(detail)}</code>}
        {entered.length > 0 && <code className="brief entered">→ {entered.at(-1)}</code>}
        {said.length > 0 && <q className="brief aside">{exactText(said.join(" "))}</q>}
      </div>
    </div>
  );
});

export function Steps({ timeline, step, choose }: AtStep): ReactNode {
  const { steps, run } = timeline;
  const list = useRef<HTMLDivElement>(null);
  const { seq } = step;

  // Only the list moves: scrollIntoView would also pull a phone's page away from the scrubber.
  useEffect(() => {
    const [pane, row] = [list.current, document.getElementById(`step-${seq}`)];
    if (!pane || !row) return;
    const least = row.offsetTop + row.offsetHeight - pane.clientHeight;
    pane.scrollTop = Math.min(row.offsetTop, Math.max(least, pane.scrollTop));
  }, [seq]);

  function onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, number> = {
      ArrowUp: seq - 1,
      ArrowDown: seq + 1,
      Home: 1,
      End: steps.length,
    };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(next);
  }

  return (
    <Card title="Timeline" aside={<p className="aside">{count(steps.length, "step")}</p>} className="steps">
      <div
        ref={list}
        className="scroll"
        role="listbox"
        aria-label="Steps"
        aria-activedescendant={`step-${seq}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={({ target, currentTarget }) => {
          const row = (target as Element).closest<HTMLElement>("[data-seq]");
          if (row) choose(Number(row.dataset.seq));
          currentTarget.focus({ preventScroll: true });
        }}
      >
        {steps.map((it) => (
          <Row
            key={it.seq}
            step={it}
            startedAt={run.startedAt}
            tone={toneOf(it, timeline)}
            selected={it === step}
          />
        ))}
      </div>
    </Card>
  );
}
