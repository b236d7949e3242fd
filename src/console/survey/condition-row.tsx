import type { ReactNode } from "react";
import { IconButton } from "../ui/icon.tsx";
import { neighbourOf } from "./arrange.tsx";
import type { Condition, Draft, Rule } from "./draft.ts";
import { useEdit } from "./editing.ts";
import { removeCondition, setCondition, setSubject, subjectsOf } from "./edits.ts";
import { placeOf } from "./problem.ts";
import { Problems, useField } from "./problems.tsx";
import { questionWords, removedWords, SIGNS, shortened } from "./rule-words.ts";
import { Select } from "./select.tsx";

interface Props {
  draft: Draft;
  rule: Rule;
  condition: Condition;
  at: number;
}

function Answer({ draft, rule, condition }: Omit<Props, "at">): ReactNode {
  const edit = useEdit();
  const { id, answer } = condition;
  const tie = useField(placeOf("answer", id));
  const subject = subjectsOf(draft).find((it) => it.id === condition.question);
  if (subject?.kind === "number")
    return (
      <input
        {...tie}
        aria-label="Number"
        inputMode="numeric"
        placeholder={`${subject.min} to ${subject.max}`}
        value={answer && "number" in answer ? answer.number : ""}
        onChange={({ target }) => edit(setCondition(rule.id, id, { answer: { number: target.value } }))}
      />
    );
  const chosen = answer && "choice" in answer ? answer.choice : undefined;
  const gone = chosen !== undefined && chosen in draft.removed;
  return (
    <Select
      place={tie.id}
      label="Answer"
      options={(subject?.choices ?? []).map((it, at) => [it.id, shortened(it.text) || `Choice ${at + 1}`])}
      value={chosen}
      otherwise={gone ? removedWords(draft.removed[chosen]) : "Choose…"}
      onChange={(choice) => edit(setCondition(rule.id, id, { answer: { choice } }))}
    />
  );
}

export function ConditionRow({ draft, rule, condition, at }: Props): ReactNode {
  const edit = useEdit();
  const { id, join, question, sign } = condition;
  const subjects = subjectsOf(draft);
  const isNumber = subjects.some((it) => it.id === question && it.kind === "number");
  const signs = Object.entries(SIGNS) as [Condition["sign"], string][];
  const name = `Condition ${at + 1}`;
  const heir = placeOf("question", neighbourOf(rule.conditions, at));
  return (
    <fieldset className="survey-clause" aria-label={name}>
      {at === 0 ? (
        <span>If</span>
      ) : (
        <Select
          place={placeOf("join", id)}
          label="Joined by"
          options={[
            ["and", "and"],
            ["or", "or if"],
          ]}
          value={join}
          onChange={(it) => edit(setCondition(rule.id, id, { join: it }))}
        />
      )}
      <div className="survey-comparison">
        <Select
          place={placeOf("question", id)}
          label="Question"
          options={subjects.map((it) => [it.id, questionWords(draft, it.id)])}
          value={question}
          otherwise={questionWords(draft, question)}
          onChange={(it) => edit(setSubject(rule.id, id, it))}
        />
        <Select
          place={placeOf("sign", id)}
          label="Comparison"
          options={isNumber ? signs : signs.slice(0, 2)}
          value={sign}
          otherwise={SIGNS[sign]}
          onChange={(it) => edit(setCondition(rule.id, id, { sign: it }))}
        />
        <Answer draft={draft} rule={rule} condition={condition} />
      </div>
      {rule.conditions.length > 1 && (
        <IconButton
          id={placeOf("remove", id)}
          icon="cross"
          label={`Remove condition ${at + 1}`}
          onClick={() => edit(removeCondition(rule.id, id), { focus: () => heir, removes: name })}
        />
      )}
      {["question", "sign", "answer"].map((field) => (
        <Problems key={field} place={placeOf(field, id)} />
      ))}
    </fieldset>
  );
}
