import { memo, type ReactNode } from "react";
import { Choice } from "../ui/choice.tsx";
import { AddButton, Arrange, neighbourOf } from "./arrange.tsx";
import { Choices } from "./choices.tsx";
import { type Id, MAX_QUESTIONS, type Question } from "./draft.ts";
import { useEdit } from "./editing.ts";
import { addQuestion, moveQuestion, removeQuestion, setQuestion } from "./edits.ts";
import { placeOf } from "./problem.ts";
import { Problems, useField } from "./problems.tsx";

const KINDS = { choices: "Choices", number: "Number", open: "Own words" };

function Range({ question: { id, min, max } }: { question: Question }): ReactNode {
  const edit = useEdit();
  const tie = useField(placeOf("number", id));
  return (
    <div>
      <div className="row survey-range">
        From
        <input
          {...tie}
          aria-label="Lowest number"
          inputMode="numeric"
          value={min}
          onChange={({ target }) => edit(setQuestion(id, { min: target.value }))}
        />
        to
        <input
          {...tie}
          id={placeOf("max", id)}
          aria-label="Highest number"
          inputMode="numeric"
          value={max}
          onChange={({ target }) => edit(setQuestion(id, { max: target.value }))}
        />
        <span className="aside">
          The caller says or keys a whole number. <kbd>*</kbd> skips it
        </span>
      </div>
      <Problems place={tie.id} />
    </div>
  );
}

interface CardProps {
  question: Question;
  at: number;
  of: number;
  neighbour: Id | undefined;
  onEnter(id: Id): void;
}

const QuestionCard = memo(({ question, at, of, neighbour, onEnter }: CardProps): ReactNode => {
  const edit = useEdit();
  const { id, text, kind } = question;
  const tie = useField(placeOf("text", id));
  return (
    <section className="card survey-question" aria-label={`Question ${at + 1}`} onFocus={() => onEnter(id)}>
      <div className="card-head">
        <h2 className="survey-number">Q{at + 1}</h2>
        <Choice
          label="Answered with"
          options={KINDS}
          value={kind}
          onChange={(it) => edit(setQuestion(id, { kind: it }))}
        />
        <Arrange
          id={id}
          name={`question ${at + 1}`}
          at={at}
          of={of}
          move={(step) => moveQuestion(id, step)}
          remove={removeQuestion(id)}
          needed={of === 1 && "A survey needs a question"}
          heir={placeOf("text", neighbour)}
        />
      </div>
      <div className="card-body">
        <div>
          <textarea
            {...tie}
            className="survey-asked"
            aria-label="Question"
            placeholder="What do you want to ask?"
            dir="auto"
            value={text}
            onChange={({ target }) => edit(setQuestion(id, { text: target.value }))}
          />
          <Problems place={tie.id} />
        </div>
        {kind === "choices" && <Choices question={question} />}
        {kind === "number" && <Range question={question} />}
        {kind === "open" && (
          <p className="aside">
            The caller answers in their own words. <kbd>9</kbd> skips it
          </p>
        )}
      </div>
    </section>
  );
});

export function Questions({
  questions,
  onEnter,
}: {
  questions: Question[];
  onEnter(id: Id): void;
}): ReactNode {
  const edit = useEdit();
  return (
    <>
      {questions.map((question, at) => (
        <QuestionCard
          key={question.id}
          question={question}
          at={at}
          of={questions.length}
          neighbour={neighbourOf(questions, at)}
          onEnter={onEnter}
        />
      ))}
      <AddButton
        className="survey-add survey-wide"
        off={questions.length >= MAX_QUESTIONS && `${MAX_QUESTIONS} questions is the most.`}
        onClick={() => edit(addQuestion(), { focus: ({ nextId }) => placeOf("text", nextId) })}
      >
        Add a question
      </AddButton>
    </>
  );
}
