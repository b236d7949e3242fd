import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as model from "../../src/console/survey/draft.ts";
import * as edits from "../../src/console/survey/edits.ts";
import { placeOf } from "../../src/console/survey/problem.ts";
import { writeRule } from "../../src/console/survey/write-rule.ts";
import { placeProblems, writeSurvey } from "../../src/console/survey/write-survey.ts";
import { readDefinition } from "../../src/data/index.ts";
import { MAX_QUESTIONS, MAX_RULES } from "../../src/data/limits.ts";
import { readRule } from "../../src/data/survey/rule.ts";
import { previewOf } from "../../src/server/surveys/preview.ts";

const { draftOf, draftShape, blankDraft } = model;
const preview = (document) => previewOf(JSON.stringify(document));
const meaningsOf = ({ rules = [], questions }) => rules.map((it) => readRule(it, questions));
const opened = (document) => draftOf(document, meaningsOf(document), 1);
const edited = (draft, ...all) => all.reduce((it, edit) => edit(it), draft);
const pick = (list, at) => list[at % list.length];

const OTHER_KEYS = {
  $schema: "./flow.schema.json",
  title: "Tea",
  intro: "Hello.\n",
  closing: " Bye. ",
  verbatim: true,
  persona: "Be brief.",
  locale: "es",
  demo: { z: "1", a: "2" },
  targets: { person: { to: "+12025550100", ringMs: 9000 } },
  phrases: { yes: ["aye"] },
};

function questionOf(kind, at) {
  const text = `Question ${at}?`;
  if (kind === 0) return { text, open: true };
  if (kind === 1) return { text, number: { min: 1, max: 20 } };
  const choices = Array.from({ length: kind }, (_, n) => `Choice ${at} ${n}`);
  return { text, choices: choices.with(0, { text: choices[0], phrases: ["one, or 1", "two\nlines"] }) };
}

function ruleOf({ anyOf, to, style }, questions) {
  const subjects = [...questions.keys()].filter((at) => !questions[at].open);
  const comparison = ([subject, sign, value]) => {
    const at = pick(subjects, subject);
    const { choices } = questions[at];
    return choices
      ? `Q${at + 1} ${pick(["=", "!="], sign)} C${(value % choices.length) + 1}`
      : `Q${at + 1} ${pick(["=", "!=", "<", "<=", ">", ">="], sign)} ${(value % 20) + 1}`;
  };
  const target = pick([...questions.keys()].map((at) => `SKIP TO Q${at + 1}`).concat("END"), to);
  const plain = `${anyOf.map((all) => all.map(comparison).join(" AND ")).join(" OR ")} => ${target}`;
  const written = style ? plain : plain.toLowerCase().replace("=>", "→").replaceAll("!=", "≠");
  try {
    return readRule(written, questions) && written;
  } catch {
    return [];
  }
}

const some = (item, maxLength) => fc.array(item, { minLength: 1, maxLength });
const surveys = fc
  .record({
    kinds: some(fc.nat(4), 5),
    rules: some(
      fc.record({
        anyOf: some(some(fc.tuple(fc.nat(), fc.nat(), fc.nat()), 2), 2),
        to: fc.nat(),
        style: fc.boolean(),
      }),
      5,
    ),
    others: fc.subarray(Object.entries(OTHER_KEYS)),
  })
  .map(({ kinds, rules, others }) => {
    const questions = [3, ...kinds].map(questionOf);
    return {
      name: "tea",
      questions,
      rules: rules.flatMap((it) => ruleOf(it, questions)),
      ...Object.fromEntries(others),
    };
  });

test("a published survey that is opened and written again is the same survey, and the same flow", () => {
  fc.assert(
    fc.property(surveys, (survey) => {
      const { usable, rules } = preview(survey);
      fc.pre(usable);
      const stored = draftShape.parse(JSON.parse(JSON.stringify(draftOf(survey, rules, 1))));
      const { document, unmended } = writeSurvey(stored);
      const flowOf = (it) => readDefinition(JSON.stringify(it), "a.json").flow;

      expect(unmended).toEqual([]);
      expect({ ...document, rules: meaningsOf(document) }).toEqual({ ...survey, rules: meaningsOf(survey) });
      expect(flowOf(document)).toEqual(flowOf(survey));
    }),
    { seed: 1, numRuns: 60 },
  );
});

/** A written rule with texts in place of positions. Every text in these surveys is different. */
function inWords(written, { questions }) {
  return written.replace(/Q(\d+)(?: (\S+) C(\d))?/g, (_, number, sign, choice) => {
    const { text, choices } = questions[number - 1];
    const chosen = choices?.[choice - 1];
    return chosen ? `<${text}> ${sign} <${chosen.text ?? chosen}>` : `<${text}>`;
  });
}

function reshaping([kind, a, b, up], draft) {
  const question = pick(draft.questions, a);
  const [choice, step] = [question && pick(question.choices, b), up ? -1 : 1];
  if (!choice) return edits.addQuestion();
  return [
    edits.addQuestion(),
    edits.moveQuestion(question.id, step),
    edits.moveQuestion(question.id, -step),
    edits.removeQuestion(question.id),
    edits.addChoice(question.id),
    edits.moveChoice(question.id, choice.id, step),
    edits.removeChoice(question.id, choice.id),
  ][kind];
}

test("whatever is added, moved or removed, a rule means what it did, or needs mending as its subject is gone", () => {
  const steps = some(fc.tuple(fc.nat(6), fc.nat(), fc.nat(), fc.boolean()), 12);
  const seen = { kept: 0, lost: 0 };
  fc.assert(
    fc.property(surveys, steps, (survey, steps) => {
      const first = opened(survey);
      const before = writeSurvey(first).document;
      const draft = steps.reduce((it, step) => reshaping(step, it)(it), first);
      const { document, ruleIds } = writeSurvey(draft);
      const texts = JSON.stringify(document.questions);

      expect(draft.rules).toHaveLength(survey.rules.length);
      for (const [at, rule] of draft.rules.entries()) {
        const meant = inWords(before.rules[at], before);
        const isWhole = [...meant.matchAll(/<(\w[^>]*)>/g)].every(([, text]) => texts.includes(`"${text}"`));
        seen[isWhole ? "kept" : "lost"] += 1;
        if (isWhole) expect(inWords(document.rules[ruleIds.indexOf(rule.id)], document)).toBe(meant);
        else expect(writeRule(rule, draft.questions)[0].message).toMatch(/was removed/);
      }
      const ids = draft.questions.flatMap((it) => [it, ...it.choices]).map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
    }),
    { seed: 2, numRuns: 300 },
  );
  expect(Math.min(seen.kept, seen.lost)).toBeGreaterThan(50);
});

const tea = (...rules) => ({ name: "tea", questions: [3, 1, 2, 0].map(questionOf), rules });

test.each([
  [0, "number", /now takes a number/],
  [0, "open", /own words/],
  [1, "choices", /now has choices/],
])(
  "a rule needs mending once question %i is of kind %s, and is whole when it is changed back",
  (at, kind, why) => {
    const first = opened(tea("Q1 = C2 AND Q2 > 3 => END"));
    const { id, kind: was } = first.questions[at];
    const draft = edits.setQuestion(id, { kind })(first);

    expect(writeSurvey(draft).unmended).toMatchObject([
      { message: expect.stringMatching(why), blank: false },
    ]);
    expect(edits.setQuestion(id, { kind: was })(draft)).toEqual(first);
  },
);

test.each([
  [0, "Q2 = 2 OR Q2 = 3 AND Q3 = C1 => END"],
  [1, "Q1 = C1 OR Q2 = 3 AND Q3 = C1 => END"],
  [2, "Q1 = C1 AND Q2 = 2 OR Q3 = C1 => END"],
  [3, "Q1 = C1 AND Q2 = 2 OR Q2 = 3 => END"],
])("without condition %i, the others keep their groups", (at, left) => {
  const draft = opened(tea("Q1 = C1 AND Q2 = 2 OR Q2 = 3 AND Q3 = C1 => END"));
  const [{ id, conditions }] = draft.rules;

  expect(writeSurvey(edits.removeCondition(id, conditions[at].id)(draft)).document.rules).toEqual([left]);
});

test("a rule of the most comparisons stays within a rule's length", () => {
  const questions = [{ text: "How many?", number: { min: 0, max: 999_999_999 } }, questionOf(0, 1)];
  const many = (length) => Array.from({ length }, (_, at) => `Q1=${100_000_000 + at}`).join("OR");
  const survey = { name: "a", questions, rules: [`${many(model.MAX_CONDITIONS)}=>END`] };

  expect(preview(writeSurvey(opened(survey)).document).rules).toEqual(preview(survey).rules);
  expect(() => readRule(`${many(model.MAX_CONDITIONS + 1)}=>END`, questions)).toThrow(/12 comparisons/);
  expect(model).toMatchObject({ MAX_QUESTIONS, MAX_RULES });
});

test("the server's problems are placed and numbered as on the page, though a rule before them is left out", () => {
  const first = opened(tea("Q1 = C3 => END", "Q1 = C1 => END", "Q1 = C1 => END"));
  const [{ id, choices }] = first.questions;
  const draft = edits.removeChoice(id, choices[2].id)(first);

  expect(draft.removed).toEqual({ [choices[2].id]: "Choice 0 2" });
  expect(placeProblems(preview(writeSurvey(draft).document).problems, draft)).toEqual([
    {
      place: placeOf("rule", draft.rules[2].id),
      message: "It never applies: it repeats rule 2, which comes first.",
      blank: false,
    },
  ]);
});

test("a new survey's name follows its title until it has its own, and a published one's never does", () => {
  const titled = edited(
    blankDraft(),
    edits.setTitle("2026: Zoë's"),
    edits.setTitle("2026: Zoë's café poll!"),
  );

  expect(titled.name).toBe("zoes-cafe-poll");
  expect(edited(titled, edits.setHeading({ name: "mine" }), edits.setTitle("Other")).name).toBe("mine");
  expect(edited(opened({ ...tea(), title: "Tea" }), edits.setTitle("Coffee")).name).toBe("tea");
});
