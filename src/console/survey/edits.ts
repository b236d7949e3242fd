import {
  type Choice,
  type Condition,
  type Draft,
  type Id,
  type Question,
  questionFrom,
  type Rule,
} from "./draft.ts";

/** One that adds something gives it the draft's `nextId`. */
export type Edit = (draft: Draft) => Draft;
export type Step = -1 | 1;

const MAX_NAME_LENGTH = 63;

function changed<T extends { id: Id }>(list: T[], id: Id, change: (item: T) => NoInfer<Partial<T>>): T[] {
  return list.map((it) => (it.id === id ? { ...it, ...change(it) } : it));
}

function moved<T extends { id: Id }>(list: T[], id: Id, step: Step): T[] {
  const at = list.findIndex((it) => it.id === id);
  const [item, other] = [list[at], list[at + step]];
  return item && other ? list.with(at, other).with(at + step, item) : list;
}

function without<T extends { id: Id }>(list: T[], id: Id): T[] {
  return list.filter((it) => it.id !== id);
}

function adding(add: (draft: Draft, newId: () => Id) => Draft): Edit {
  return (draft) => {
    let { nextId } = draft;
    return { ...add(draft, () => nextId++), nextId };
  };
}

function inQuestion(id: Id, change: (question: Question) => Partial<Question>): Edit {
  return (draft) => ({ ...draft, questions: changed(draft.questions, id, change) });
}

function inRule(id: Id, change: (rule: Rule) => Partial<Rule>): Edit {
  return (draft) => ({ ...draft, rules: changed(draft.rules, id, change) });
}

function isNamedBy({ to, conditions }: Rule, id: Id): boolean {
  return (
    to === id ||
    conditions.some(
      ({ question, answer }) => question === id || (answer && "choice" in answer && answer.choice === id),
    )
  );
}

/** So that a rule which loses its subject can still say what that was. */
function remembering(draft: Draft, gone: Question | Choice | undefined): Draft {
  if (!gone || !draft.rules.some((rule) => isNamedBy(rule, gone.id))) return draft;
  return { ...draft, removed: { ...draft.removed, [gone.id]: gone.text } };
}

export function nameFor(title: string): string {
  const letters = title
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase();
  return letters
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, MAX_NAME_LENGTH)
    .replace(/-$/, "");
}

export function setHeading(fields: Partial<Pick<Draft, "name" | "intro" | "closing" | "verbatim">>): Edit {
  return (draft) => ({ ...draft, ...fields });
}

/** A new survey's name follows its title until it is given one of its own. */
export function setTitle(title: string): Edit {
  return (draft) => {
    const follows = !draft.base && draft.name === nameFor(draft.title);
    return { ...draft, title, name: follows ? nameFor(title) : draft.name };
  };
}

export function addQuestion(): Edit {
  return adding((draft, newId) => ({
    ...draft,
    questions: [...draft.questions, questionFrom({ text: "" }, newId)],
  }));
}

export function setQuestion(id: Id, fields: Partial<Omit<Question, "id" | "choices">>): Edit {
  return inQuestion(id, () => fields);
}

export function moveQuestion(id: Id, step: Step): Edit {
  return (draft) => ({ ...draft, questions: moved(draft.questions, id, step) });
}

export function removeQuestion(id: Id): Edit {
  return (draft) => {
    const gone = draft.questions.find((it) => it.id === id);
    return { ...remembering(draft, gone), questions: without(draft.questions, id) };
  };
}

export function addChoice(question: Id): Edit {
  return adding((draft, newId) =>
    inQuestion(question, ({ choices }) => ({
      choices: [...choices, { id: newId(), text: "", phrases: [] }],
    }))(draft),
  );
}

export function setChoice(question: Id, id: Id, fields: Partial<Omit<Choice, "id">>): Edit {
  return inQuestion(question, ({ choices }) => ({ choices: changed(choices, id, () => fields) }));
}

export function moveChoice(question: Id, id: Id, step: Step): Edit {
  return inQuestion(question, ({ choices }) => ({ choices: moved(choices, id, step) }));
}

export function removeChoice(question: Id, id: Id): Edit {
  return (draft) => {
    const gone = draft.questions.flatMap(({ choices }) => choices).find((it) => it.id === id);
    return inQuestion(question, ({ choices }) => ({ choices: without(choices, id) }))(
      remembering(draft, gone),
    );
  };
}

/** The questions whose answers a rule can compare. */
export function subjectsOf({ questions }: Draft): Question[] {
  return questions.filter(({ kind }) => kind !== "open");
}

function conditionOn(question: Id, id: Id): Condition {
  return { id, join: "and", question, sign: "=", answer: null };
}

export function addRule(): Edit {
  return adding((draft, newId) => {
    const [subject] = subjectsOf(draft);
    if (!subject) return draft;
    // Skipping to the very next question would change nothing.
    const to = draft.questions[draft.questions.indexOf(subject) + 2]?.id ?? "end";
    return {
      ...draft,
      rules: [...draft.rules, { id: newId(), conditions: [conditionOn(subject.id, newId())], to }],
    };
  });
}

export function setTarget(rule: Id, to: Rule["to"]): Edit {
  return inRule(rule, () => ({ to }));
}

export function moveRule(id: Id, step: Step): Edit {
  return (draft) => ({ ...draft, rules: moved(draft.rules, id, step) });
}

export function removeRule(id: Id): Edit {
  return (draft) => ({ ...draft, rules: without(draft.rules, id) });
}

export function addCondition(rule: Id): Edit {
  return adding((draft, newId) =>
    inRule(rule, ({ conditions }) => {
      const subjects = subjectsOf(draft);
      const subject = subjects.find(({ id }) => conditions.every((it) => it.question !== id)) ?? subjects[0];
      return subject ? { conditions: [...conditions, conditionOn(subject.id, newId())] } : {};
    })(draft),
  );
}

export function setCondition(
  rule: Id,
  id: Id,
  fields: Partial<Pick<Condition, "join" | "sign" | "answer">>,
): Edit {
  return inRule(rule, ({ conditions }) => ({ conditions: changed(conditions, id, () => fields) }));
}

/** The answer is asked for again, as one question's choice or number means nothing to another. */
export function setSubject(rule: Id, id: Id, question: Id): Edit {
  return inRule(rule, ({ conditions }) => ({
    conditions: changed(conditions, id, ({ join }) => ({ ...conditionOn(question, id), join })),
  }));
}

/** The others keep their groups: without `b`, `a OR b AND c` is `a OR c`. */
export function removeCondition(rule: Id, id: Id): Edit {
  return inRule(rule, ({ conditions }) => {
    if (conditions.length === 1) return {};
    const regrouped = conditions.map((it, at): Condition => {
      const before = conditions[at - 1];
      return at > 1 && before?.id === id && before.join === "or" ? { ...it, join: "or" } : it;
    });
    return { conditions: without(regrouped, id) };
  });
}
