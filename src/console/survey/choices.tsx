import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "../ui/icon.tsx";
import { AddButton, Arrange, neighbourOf } from "./arrange.tsx";
import { type Choice, MAX_CHOICES, MIN_CHOICES, type Question } from "./draft.ts";
import { focusOn, useEdit } from "./editing.ts";
import { addChoice, moveChoice, removeChoice, setChoice } from "./edits.ts";
import { placeOf } from "./problem.ts";
import { Problems, useField } from "./problems.tsx";

interface RowProps {
  question: Question;
  choice: Choice;
  at: number;
  /** What Enter does. */
  onNext(): void;
}

function ChoiceRow({ question, choice: { id, text, phrases }, at, onNext }: RowProps): ReactNode {
  const edit = useEdit();
  const tie = useField(placeOf("text", id));
  const [open, setOpen] = useState(false);
  const name = `choice ${at + 1}`;
  const said = phrases.filter((it) => it.trim());

  function toggle(): void {
    flushSync(() => setOpen(!open));
    if (!open) focusOn(placeOf("phrases", id));
  }

  return (
    <li className="survey-choice">
      <kbd title={`Key ${at + 1} chooses it`}>{at + 1}</kbd>
      <input
        {...tie}
        aria-label={`Choice ${at + 1}`}
        placeholder={`Choice ${at + 1}`}
        autoComplete="off"
        dir="auto"
        value={text}
        onChange={({ target }) => edit(setChoice(question.id, id, { text: target.value }))}
        onKeyDown={({ key, nativeEvent }) => key === "Enter" && !nativeEvent.isComposing && onNext()}
      />
      <div className="survey-tools">
        <IconButton icon="chat" label={`Other phrases for ${name}`} aria-expanded={open} onClick={toggle} />
        <Arrange
          id={id}
          name={name}
          at={at}
          of={question.choices.length}
          move={(step) => moveChoice(question.id, id, step)}
          remove={removeChoice(question.id, id)}
          needed={question.choices.length <= MIN_CHOICES && "A question needs two choices"}
          heir={placeOf("text", neighbourOf(question.choices, at))}
        />
      </div>
      {open ? (
        <label className="field survey-phrases">
          <span className="aside">Other ways to say it, one on each line</span>
          <textarea
            id={placeOf("phrases", id)}
            dir="auto"
            value={phrases.join("\n")}
            onChange={({ target }) => edit(setChoice(question.id, id, { phrases: target.value.split("\n") }))}
          />
        </label>
      ) : (
        said.length > 0 && <p className="aside survey-phrases">or {said.map((it) => `“${it}”`).join(", ")}</p>
      )}
      <Problems place={tie.id} />
    </li>
  );
}

export function Choices({ question }: { question: Question }): ReactNode {
  const edit = useEdit();
  const { id, choices } = question;
  const full = choices.length >= MAX_CHOICES;
  const add = (): void => edit(addChoice(id), { focus: ({ nextId }) => placeOf("text", nextId) });

  function goOn(from: number): void {
    const next = choices[from + 1];
    if (next) focusOn(placeOf("text", next.id));
    else if (!full && choices[from]?.text) add();
  }

  return (
    <>
      <ol className="survey-choices">
        {choices.map((choice, at) => (
          <ChoiceRow key={choice.id} question={question} choice={choice} at={at} onNext={() => goOn(at)} />
        ))}
      </ol>
      <AddButton off={full && "Nine choices is the most, one for each key."} onClick={add}>
        Add a choice
      </AddButton>
    </>
  );
}
