import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkFlow } from "../../src/check/check.ts";
import { MachineError } from "../../src/core/errors.ts";
import { readKeys } from "../../src/core/keypad.ts";
import { readDefinition } from "../../src/data/index.ts";
import { pureRun } from "../support/pure-run.ts";
import { changed, errorOf, flowIn, SURVEY } from "./written.ts";

const RULE = "Q1 = C2 => SKIP TO Q3";

const MIXED = `name: mixed
questions:
  - { text: First?, choices: [Red, Green, Blue] }
  - { text: Second?, number: { min: 0, max: 10 } }
  - { text: Third?, choices: [Yes, No] }
  - { text: Fourth?, open: true }
  - { text: Fifth?, choices: [Tea, Coffee] }
`;

const mixed = (...rules) => `${MIXED}rules:\n${rules.map((it) => `  - ${it}\n`).join("")}`;

function press(run, keys) {
  const { action, params } = readKeys(run.view, keys, true);
  run.act(action, params, { source: "keypad" });
}

test.each([
  "q1=c2=>skip to q3",
  "Q1  ==  C2  =>  Skip  To  Q3.",
  "Q 1 = C 2 = > SKIPTO Q 3",
  "Q1\t=\tC2 -> SKIP TO Q3",
  "Q1 = C2 → SKIP TO Q3",
  "Ｑ１ ＝ Ｃ２ => SKIP TO Q03",
])("the rule %j reads the same", (rule) => {
  expect(readDefinition(changed(SURVEY, RULE, rule), "a.yaml").flow).toEqual(
    readDefinition(SURVEY, "a.yaml").flow,
  );
});

test.each([
  ["Q9 = C1 => END", "There is no Q9. The last question is Q5."],
  ["Q1 = C1 => SKIP TO Q6", "There is no Q6."],
  ["Q1 = C4 => END", "Q1 has no C4. Its choices are C1 to C3."],
  ["Q1 = C0 => END", "Q1 has no C0."],
  ["Q1 = 2 => END", "Q1 has choices. Write Q1 = C2"],
  ["Q1 > C2 => END", "Q1 has choices."],
  ["Q2 = C1 => END", "Q2 takes a number, and has no choices."],
  ["Q2 > 11 => END", "Q2 takes a number from 0 to 10, and not 11."],
  ["Q2 = 1 0 => END", '"Q2=1,0" is not a comparison.'],
  ["Q4 = C1 => END", "Q4 is answered in the caller's own words"],
  ["Q3 = C1 => SKIP TO Q2", "It goes back to Q2. A rule can only skip forwards."],
  ["Q1 = C1 AND Q3 = C1 => SKIP TO Q2", "It skips to Q2, but depends on Q3"],
  ["Q1 = C1 AND Q1 = C2 => END", "No answer fits"],
  ["Q2 > 10 => END", "No answer fits"],
  ["Q1 = C1 SKIP TO Q3", '"Q1 = C1 SKIP TO Q3" is not a rule. Write a rule like'],
  [`${Array(13).fill("Q2>1").join(" OR ")} => END`, "A rule can have at most 12 comparisons."],
])("the rule %j is refused", (rule, cause) => {
  expect(errorOf(mixed(rule)).message).toMatch(`flow.yaml:9:5: rules.0: ${cause}`);
});

test.each([
  [["Q1 = C1 => END", "Q1 = C1 => SKIP TO Q3"], "10:5: rules.1: It never applies: it contradicts rules.0"],
  [["Q2 > 5 => END", "Q2 = 7 => END"], "10:5: rules.1: It never applies: it repeats rules.0"],
  [["Q1 = C1 => END", "Q1 = C1 AND Q3 = C1 => END"], "10:5: rules.1: It never applies: other rules let no"],
  [["Q1 = C1 => SKIP TO Q3", "Q1 != C1 => SKIP TO Q4"], "4:5: questions.1: Q2 is never asked"],
])("the rules %j are a finding", (rules, told) => {
  const error = errorOf(mixed(...rules));
  expect(error).toBeInstanceOf(MachineError);
  expect(error.problems).toEqual([expect.stringContaining(`flow.yaml:${told}`)]);
});

test.each([
  ["Red, Green", "Red, RED!", '"RED!" sounds the same as C1.'],
  ["Yes, No", "Yes", "needs two or more"],
  ["Yes, No", "1, 2, 3, 4, 5, 6, 7, 8, 9, 10", "can have at most 9"],
  ["open: true", "open: true, choices: [a, b]", "exactly one of"],
  [", open: true", "", "exactly one of"],
  ["min: 0", "min: 10", "min must be below max"],
  ["First?", '"{name}?"', "a survey has no fields"],
])("a question with %j changed to %j is refused", (from, to, cause) => {
  expect(errorOf(changed(MIXED, from, to)).message).toMatch(cause);
});

test("rules that tell too many answers apart are refused", () => {
  const questions = Array(30).fill({ text: "Well?", choices: ["Yes", "No"] });
  const rules = questions.slice(1).map((_, at) => `Q${at + 1} = C1 AND Q30 = C1 => END`);
  expect(errorOf(JSON.stringify({ name: "a", questions, rules })).message).toMatch("10000 combinations");
});

test("each kind of answer is kept, and one that is skipped is not", () => {
  const run = pureRun(flowIn(MIXED));
  press(run, "3");
  expect(run.view.prompt).toBe("Second? Key it in, then press pound. To skip this, press star.");
  expect(run.act("Q2_ANSWER", { answer: 11 }).verdict.reason).toBe("invalid_params");
  press(run, "10");
  press(run, "2");
  run.act("Q4_ANSWER", { answer: '=1+1 "{x}"' });
  expect(run.snapshot.context.answers).toEqual({ q1: "Blue", q2: 10, q3: "No", q4: '=1+1 "{x}"' });

  const skipping = pureRun(flowIn(MIXED));
  for (const keys of ["1", "*", "1", "9", "2"]) press(skipping, keys);
  expect(skipping.snapshot.context.answers).toEqual({ q1: "Red", q3: "Yes", q5: "Coffee" });
});

test("a choice's text is never taken for an expression", () => {
  const text = `It's "so" \\ 😀" + context.answers + "`;
  const run = pureRun(
    flowIn(JSON.stringify({ name: "a", questions: [{ text: "Well?", choices: [text, "No"] }] })),
  );
  press(run, "1");
  expect(run.snapshot.context.answers).toEqual({ q1: text });
});

test("a survey can be in Spanish, word for word, with its own lines", () => {
  const own = 'locale: es\nverbatim: true\nlines: { keyFor: "{option}, el {key}." }\n';
  expect(pureRun(flowIn(own + MIXED)).view.say).toBe("First? Red, el 1. Green, el 2. Blue, el 3.");
});

test("the check proves rules on numbers and on earlier answers", async () => {
  const source = mixed("Q2 = 7 AND Q3 = C1 => END", "Q2 ≥ 9 OR Q1 = C3 => SKIP TO Q5");
  expect(await checkFlow(flowIn(source), {})).toMatchObject({
    sound: true,
    search: { transitions: { missed: [] } },
  });
});

test("the check of the longest survey grows with its questions, and not with their answers", async () => {
  const choices = [..."ABCD"].map((it) => `Choice ${it}`);
  const questions = Array.from({ length: 100 }, (_, at) => ({ text: `Question ${at}?`, choices }));
  const rules = ["Q1 = C2 AND Q50 = C3 => SKIP TO Q60", "Q70 = C1 => END"];
  const { sound, search } = await checkFlow(flowIn(JSON.stringify({ name: "long", questions, rules })));
  expect(sound).toBe(true);
  expect(search.configurations).toBeLessThan(2_000);
});

test("a call goes where the rules, read plainly, send it", async () => {
  const SIGNS = {
    "=": (a, b) => a === b,
    "!=": (a, b) => a !== b,
    "<": (a, b) => a < b,
    ">=": (a, b) => a >= b,
  };
  const comparison = fc.oneof(
    fc.tuple(fc.constant(1), fc.constantFrom("=", "!="), fc.integer({ min: 1, max: 3 })),
    fc.tuple(fc.constant(2), fc.constantFrom(...Object.keys(SIGNS)), fc.integer({ min: 1, max: 10 })),
    fc.tuple(fc.constant(3), fc.constantFrom("=", "!="), fc.integer({ min: 1, max: 2 })),
  );
  const some = (item) => fc.array(item, { minLength: 1, maxLength: 2 });
  const rule = fc.record({ anyOf: some(some(comparison)), to: fc.integer({ min: 4, max: 6 }) });
  const keys = fc.tuple(
    fc.constantFrom("1", "2", "3"),
    fc.constantFrom("*", "0", "1", "5", "9", "10"),
    fc.constantFrom("1", "2"),
  );
  const written = ({ anyOf, to }) => {
    const one = ([question, sign, value]) => `Q${question} ${sign} ${question === 2 ? "" : "C"}${value}`;
    return `${anyOf.map((all) => all.map(one).join(" AND ")).join(" OR ")} => ${to > 5 ? "END" : `SKIP TO Q${to}`}`;
  };
  await fc.assert(
    fc.property(some(rule), keys, (rules, pressed) => {
      let run: ReturnType<typeof pureRun>;
      try {
        run = pureRun(flowIn(mixed(...rules.map(written))));
      } catch (error) {
        expect(error.message).toMatch(/never applies|never asked|No answer fits/);
        return fc.pre(false);
      }
      const isTrue = ([question, sign, value]) =>
        pressed[question - 1] !== "*" && SIGNS[sign](Number(pressed[question - 1]), value);
      for (let at = 1; at <= 3; ) {
        press(run, pressed[at - 1]);
        const due = rules.filter(({ anyOf }) => Math.max(...anyOf.flat().map(([it]) => it)) === at);
        at = due.find(({ anyOf }) => anyOf.some((all) => all.every(isTrue)))?.to ?? at + 1;
        expect(run.state).toBe(at > 5 ? "completed" : `q${at}`);
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});
