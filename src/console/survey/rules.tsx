import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { AddButton, Arrange, neighbourOf } from "./arrange.tsx";
import { ConditionRow } from "./condition-row.tsx";
import { type Draft, MAX_CONDITIONS, MAX_RULES, type Rule } from "./draft.ts";
import { useEdit } from "./editing.ts";
import { addCondition, addRule, moveRule, removeRule, setTarget, subjectsOf } from "./edits.ts";
import { placeOf } from "./problem.ts";
import { Problems } from "./problems.tsx";
import { questionWords } from "./rule-words.ts";
import { Select } from "./select.tsx";
import { writeRule } from "./write-rule.ts";

function Target({ draft, rule: { id, conditions, to } }: { draft: Draft; rule: Rule }): ReactNode {
  const edit = useEdit();
  const last = draft.questions.findLastIndex((it) => conditions.some(({ question }) => question === it.id));
  const later = draft.questions.slice(last + 1);
  return (
    <div className="survey-clause">
      <span>then</span>
      <Select<Rule["to"]>
        place={placeOf("to", id)}
        label="Then"
        options={[
          ...later.map((it) => [it.id, `skip to ${questionWords(draft, it.id)}`] as const),
          ["end", "end the survey"],
        ]}
        value={to}
        otherwise={to === "end" ? "" : questionWords(draft, to).replace(/^Q/, "skip to Q")}
        onChange={(it) => edit(setTarget(id, it))}
      />
      <Problems place={placeOf("to", id)} />
    </div>
  );
}

function RuleRow({ draft, rule, at }: { draft: Draft; rule: Rule; at: number }): ReactNode {
  const edit = useEdit();
  const { id, conditions } = rule;
  const [place, neighbour] = [placeOf("rule", id), neighbourOf(draft.rules, at)];
  const written = writeRule(rule, draft.questions);
  return (
    <fieldset
      id={place}
      tabIndex={-1}
      className="survey-rule"
      aria-label={`Rule ${at + 1}`}
      aria-describedby={`${place}-problems`}
    >
      <div className="row">
        <h3>Rule {at + 1}</h3>
        {typeof written !== "string" && written.some(({ blank }) => !blank) && (
          <span className="tag bad">Needs mending</span>
        )}
        <Arrange
          id={id}
          name={`rule ${at + 1}`}
          at={at}
          of={draft.rules.length}
          move={(step) => moveRule(id, step)}
          remove={removeRule(id)}
          heir={neighbour ? placeOf("rule", neighbour) : placeOf("rules")}
        />
      </div>
      {conditions.map((condition, index) => (
        <ConditionRow key={condition.id} draft={draft} rule={rule} condition={condition} at={index} />
      ))}
      <Target draft={draft} rule={rule} />
      <Problems place={place} />
      <AddButton
        off={conditions.length >= MAX_CONDITIONS && `${MAX_CONDITIONS} conditions is the most.`}
        onClick={() => edit(addCondition(id), { focus: ({ nextId }) => placeOf("join", nextId) })}
      >
        Add a condition
      </AddButton>
    </fieldset>
  );
}

export function Rules({ draft }: { draft: Draft }): ReactNode {
  const edit = useEdit();
  const { rules } = draft;
  const hint =
    rules.length > 0 ? "The first rule that holds wins" : "With none, every question is asked in order";
  const off =
    (rules.length >= MAX_RULES && `${MAX_RULES} rules is the most.`) ||
    (subjectsOf(draft).length === 0 && "A rule needs a question with choices or a number.");
  return (
    <Card title="Skip rules" aside={<span className="aside">{hint}</span>}>
      {rules.map((rule, at) => (
        <RuleRow key={rule.id} draft={draft} rule={rule} at={at} />
      ))}
      <div id={placeOf("rules")} tabIndex={-1} className="survey-rules-end">
        <Problems place={placeOf("rules")} />
        {/* The rule takes the next id, and its condition the one after. */}
        <AddButton
          off={off}
          onClick={() => edit(addRule(), { focus: ({ nextId }) => placeOf("question", nextId + 1) })}
        >
          Add a rule
        </AddButton>
      </div>
    </Card>
  );
}
