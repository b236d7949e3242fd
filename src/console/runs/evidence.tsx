import { type ReactNode, useState } from "react";
import type { Cost } from "../../api/cost.ts";
import type { TimelineConsent, TimelineEffect } from "../../api/timeline.ts";
import { Scroll } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { exactText, fieldsText } from "../ui/exact-text.ts";
import { between, count, dollars, duration, exactTime } from "../ui/format.ts";
import { Empty } from "../ui/states.tsx";
import { Field, Value } from "../ui/value.tsx";
import type { AtStep } from "./run-view.tsx";

const ANSWERED = { keypad: "Key", speech: "Said", text: "Typed" };
const TONES = { running: "info", done: "good", failed: "bad", unknown: "bad", abandoned: "warn" };

type Linked = Pick<AtStep, "choose">;

function StepLink({ seq, choose }: Linked & { seq: number }): ReactNode {
  return (
    <button type="button" className="link" onClick={() => choose(seq)}>
      step {seq}
    </button>
  );
}

function Consent({ consent, choose }: Linked & { consent: TimelineConsent }): ReactNode {
  const { seq, action, text, effects, playedFrom, playedTo, answer, spentAt, voidedAt, digest, values } =
    consent;
  const gap = between(playedTo, answer.beganAt);
  return (
    <li className="consent">
      <div className="row">
        <code>{action}</code>
        <StepLink seq={seq} choose={choose} />
      </div>
      <blockquote>{exactText(text)}</blockquote>
      <dl className="fields">
        <Field name="Played">
          To its end, for {duration(between(playedFrom, playedTo))} from {exactTime(playedFrom)}
        </Field>
        <Field name={ANSWERED[answer.via]}>
          <q>{exactText(answer.words ?? "")}</q>, {duration(Math.abs(gap))} {gap < 0 ? "before" : "after"} the
          end
        </Field>
        {fieldsText(values) && (
          <Field name="Binds">
            <Value value={values} />
          </Field>
        )}
        {effects.length > 0 && <Field name="Allows">{effects.join(", ")}</Field>}
        {spentAt.map((at) => (
          <Field key={at} name="Spent">
            <StepLink seq={at} choose={choose} />
          </Field>
        ))}
        {voidedAt !== null && (
          <Field name="Voided">
            <StepLink seq={voidedAt} choose={choose} />
          </Field>
        )}
        <Field name="Digest">
          <code title={digest}>{digest.slice(0, 12)}</code>
        </Field>
      </dl>
    </li>
  );
}

function Effect({ effect, choose }: Linked & { effect: TimelineEffect }): ReactNode {
  const { name, status, input, result, attempts, ms, startedSeq } = effect;
  return (
    <li className="effect">
      <div className="row">
        <code>{name}</code>
        <span className={`tag ${TONES[status]}`}>{status}</span>
        <span className="aside">
          {[ms !== null && duration(ms), attempts > 1 && count(attempts, "attempt")]
            .filter(Boolean)
            .join(", ")}
        </span>
        <StepLink seq={startedSeq} choose={choose} />
      </div>
      <dl className="fields">
        <Field name="Input">
          <Value value={input} />
        </Field>
        {result !== null && (
          <Field name={status === "done" ? "Result" : "Error"}>
            <Value value={result} />
          </Field>
        )}
      </dl>
    </li>
  );
}

function Spending({ cost }: { cost: Cost }): ReactNode {
  if (cost.responses === 0)
    return (
      <Empty icon="bars" title="No tokens were used">
        The local engine costs nothing. A hosted model's tokens are booked to each step.
      </Empty>
    );
  return (
    <div className="card-body">
      <dl className="fields">
        <Field name="Cost">
          <strong>{dollars(cost)}</strong>
        </Field>
        <Field name="Model requests">{count(cost.responses)}</Field>
        <Field name="Tokens in">
          {count(cost.inputTokens)}, of which {count(cost.cachedTokens)} cached
        </Field>
        <Field name="Tokens out">{count(cost.outputTokens)}</Field>
      </dl>
      {cost.unpriced > 0 && (
        <p className="notice warn">
          No price was set for {count(cost.unpriced, "request")}. Set <code>MODEL_PRICES</code> for later
          calls.
        </p>
      )}
    </div>
  );
}

export function Evidence({ timeline: { consents, effects, cost }, choose }: AtStep): ReactNode {
  const [part, setPart] = useState<"consent" | "effects" | "cost">(
    consents.length > 0 ? "consent" : "effects",
  );
  const options = {
    consent: `Consent (${consents.length})`,
    effects: `Effects (${effects.length})`,
    cost: "Cost",
  };
  return (
    <section className="card evidence" aria-label="The whole run">
      <div className="card-head">
        <Choice label="Of the whole run" options={options} value={part} onChange={setPart} />
      </div>
      <Scroll key={part} label={options[part]} className="feed">
        {part === "cost" && <Spending cost={cost} />}
        {part === "consent" && consents.length === 0 && (
          <Empty icon="shield" title="No consent was given">
            When a caller agrees to a required text, what was played and their answer appear here.
          </Empty>
        )}
        {part === "effects" && effects.length === 0 && (
          <Empty icon="play" title="No effect was started">
            Whatever a run does to the world appears here, with its input and result.
          </Empty>
        )}
        <ul>
          {part === "consent" && consents.map((it) => <Consent key={it.seq} consent={it} choose={choose} />)}
          {part === "effects" && effects.map((it) => <Effect key={it.key} effect={it} choose={choose} />)}
        </ul>
      </Scroll>
    </section>
  );
}
