import { memo, type ReactNode, useState } from "react";
import { Card, Scroll } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { exactText } from "../ui/exact-text.ts";
import { IconButton } from "../ui/icon.tsx";
import { Empty } from "../ui/states.tsx";
import { Field } from "../ui/value.tsx";
import { type DiffLine, instructionLines, offerChanges, toolLines } from "./briefing-diff.ts";
import type { CallState } from "./call-state.ts";

const PARTS = { change: "The change", instructions: "Instructions", tools: "Tools" };
const TAGS = { added: "ins", removed: "del", same: "span" } as const;

function Lines({ lines }: { lines: DiffLine[] }): ReactNode {
  return (
    <pre className="diff">
      {[...lines.entries()].map(([at, { text, change }]) => {
        const Line = TAGS[change];
        return <Line key={at}>{exactText(text) || " "}</Line>;
      })}
    </pre>
  );
}

function Offers({ id, offers }: { id: string; offers: DiffLine[] }): ReactNode {
  if (offers.length === 0) return <span className="quiet">none</span>;
  return (
    <ul id={id} className="offers">
      {offers.map(({ text, change }) => {
        const Name = TAGS[change];
        return (
          <li key={text}>
            <Name>{text}</Name>
          </li>
        );
      })}
    </ul>
  );
}

/** Memoised, as it compares texts and a call's other events are many. */
export const ModelView = memo(({ briefings }: Pick<CallState, "briefings">): ReactNode => {
  const [part, setPart] = useState<keyof typeof PARTS>("change");
  /** Unset, it follows the latest. */
  const [held, setHeld] = useState<number>();
  const found = briefings.findIndex(({ id }) => id === held);
  const at = found < 0 ? briefings.length - 1 : found;
  const [before, now, next] = [briefings[at - 1], briefings[at], briefings[at + 1]];
  if (!now)
    return (
      <Card title="What the model sees" className="model-view">
        <Empty icon="lock" title="Only what the state allows">
          During a call, its exact instructions and tools appear here, and what changes at each swap.
        </Empty>
      </Card>
    );

  const instructions = instructionLines(before, now);
  const changed = instructions.filter(({ change }) => change !== "same");
  const present = (lines: DiffLine[]): DiffLine[] => lines.filter(({ change }) => change !== "removed");
  const stepper = (
    <div className="stepper aside">
      <IconButton
        icon="left"
        label="Earlier view"
        aria-disabled={!before}
        onClick={() => before && setHeld(before.id)}
      />
      View {now.id} of {briefings.at(-1)?.id}
      <IconButton
        icon="right"
        label="Later view"
        aria-disabled={!next}
        onClick={() => setHeld(next === briefings.at(-1) ? undefined : next?.id)}
      />
    </div>
  );
  return (
    <Card title="What the model sees" aside={stepper} className="model-view">
      <Choice label="Part of the view" options={PARTS} value={part} onChange={setPart} />
      <Scroll key={`${part} ${now.id}`} label={PARTS[part]}>
        {part === "change" && (
          <>
            <dl className="fields">
              <Field name="Actions">
                <Offers id="actions" offers={offerChanges(before, now, "actions")} />
              </Field>
              <Field name="Look-ups">
                <Offers id="lookups" offers={offerChanges(before, now, "lookups")} />
              </Field>
            </dl>
            <Lines lines={before ? changed : instructions} />
            {before && changed.length === 0 && <p className="aside">The instructions are as they were.</p>}
          </>
        )}
        {part === "instructions" && <Lines lines={present(instructions)} />}
        {part === "tools" && <Lines lines={present(toolLines(before, now))} />}
      </Scroll>
    </Card>
  );
});
