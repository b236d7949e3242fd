import { type ReactNode, useState } from "react";
import type { Json } from "../../api/json.ts";
import { Card, Scroll } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { exactText, fieldsText } from "../ui/exact-text.ts";
import { count, dollars, exactTime } from "../ui/format.ts";
import { changedLeaves } from "../ui/leaves.ts";
import { Field, Leaves, Value } from "../ui/value.tsx";
import type { AtStep } from "./run-view.tsx";

function contextAfter({ steps }: AtStep["timeline"], seq: number): Record<string, Json> {
  return Object.fromEntries(
    steps.slice(0, seq).flatMap(({ replayed }) => Object.entries(replayed?.changed ?? {})),
  );
}

function Input({ timeline, step }: AtStep): ReactNode {
  const sets = changedLeaves(contextAfter(timeline, step.seq - 1), contextAfter(timeline, step.seq)).filter(
    ([path]) => path,
  );
  const { at, source, reason, detail, refusal, said, commands, cost } = step;
  const lines = (texts: string[]): ReactNode =>
    [...texts.entries()].map(([at, text]) => <p key={at}>{exactText(text)}</p>);
  return (
    <>
      {refusal && (
        <p className="notice bad">
          <code>{refusal.reason}</code> {exactText(refusal.hint)}
        </p>
      )}
      <dl className="fields">
        <Field name="When">{exactTime(at)}</Field>
        <Field name="From">{source}</Field>
        {reason && <Field name="Why">{exactText(reason)}</Field>}
        {fieldsText(detail) && (
          <Field name="With">
            <Value value={detail} />
          </Field>
        )}
        {commands.length > 0 && <Field name="Does">{lines(commands)}</Field>}
        {said.length > 0 && <Field name="Says">{lines(said)}</Field>}
        {cost && (
          <Field name="Cost">
            {dollars(cost)}, {count(cost.inputTokens + cost.outputTokens, "token")}
          </Field>
        )}
        {sets.length > 0 && (
          <Field name="Sets">
            <Leaves leaves={sets} />
          </Field>
        )}
      </dl>
    </>
  );
}

function Context({ timeline, step }: AtStep): ReactNode {
  if (!step.replayed)
    return <p className="quiet">This step cannot be rebuilt here, so its context is not known.</p>;
  return <Value value={contextAfter(timeline, step.seq)} />;
}

export function StepDetails(at: AtStep): ReactNode {
  const [part, setPart] = useState<"input" | "context">("input");
  const parts = (
    <Choice
      label="Part of the step"
      options={{ input: "Input", context: "Context" }}
      value={part}
      onChange={setPart}
    />
  );
  return (
    <Card title={`Step ${at.step.seq}`} aside={parts} className="step-details">
      <Scroll label="The step" className="card-body">
        <h3>{exactText(at.step.title)}</h3>
        {part === "input" ? <Input {...at} /> : <Context {...at} />}
      </Scroll>
    </Card>
  );
}
