import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readDefinition } from "../../src/data/index.ts";
import { MAX_BODY_BYTES } from "../../src/server/app.ts";
import { previewOf } from "../../src/server/surveys/preview.ts";
import { MAX_PREVIEWS, PREVIEW_LIMIT_MS, Previewer } from "../../src/server/surveys/previewer.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { errand, listing, poll } from "./documents.ts";
import { node } from "./node.ts";

const preview = (draft) => previewOf(JSON.stringify(draft));
const withQuestion = (question) => poll("", { questions: [poll().questions[0], question], rules: [] });

test("a preview is for those who view or administer, takes only a survey, and stores nothing", async () => {
  const it = await node(listing(poll()));
  const ask = (body, token) => it.api("/surveys/preview", body, token);

  expect(await ask(poll("Lemon?"), await it.operator("vi", "view"))).toMatchObject({
    code: 200,
    usable: true,
    yaml: expect.stringContaining("text: Lemon?"),
    rules: [{ anyOf: [[{ question: 0, sign: "=", value: 2 }]], to: 2 }],
  });
  expect(await ask(poll(""), await it.operator("ad", "administer"))).toMatchObject({
    code: 200,
    usable: false,
  });
  expect(await ask(poll(), await it.operator("ap", "approve"))).toMatchObject({ code: 403 });
  expect(await ask(poll(), "wrong")).toMatchObject({ code: 401 });

  expect(await ask(poll("a".repeat(MAX_BODY_BYTES - 1000)))).toMatchObject({ code: 200, usable: true });
  expect(await ask(poll("a".repeat(MAX_BODY_BYTES)))).toMatchObject({ code: 413 });
  for (const body of ["", "{", "[]", "null", errand("hi"), { ...errand("hi"), questions: [] }])
    expect(await ask(body)).toMatchObject({ code: 400, error: expect.stringContaining("must be a survey") });
  const deep = `{"questions":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
  expect((await ask(deep)).problems).toEqual([{ message: expect.stringContaining("nested") }]);
  expect(await it.stored()).toEqual([[1, "serve"]]);
});

test("previews past the bound, or past their time, are refused, and the next is made", async () => {
  const clock = new FakeClock();
  await using previewer = new Previewer(clock);
  const draft = JSON.stringify(poll());
  const all = Promise.allSettled(Array.from({ length: MAX_PREVIEWS + 1 }, () => previewer.preview(draft)));
  await clock.advance(PREVIEW_LIMIT_MS);
  const settled = await all;

  expect([settled[0].reason, settled.at(-1).reason]).toMatchObject([
    { name: "PreviewerBusyError", message: "The preview took more than 15 s. Try again." },
    { name: "PreviewerBusyError", message: "8 previews are waiting. Try again." },
  ]);
  expect(await previewer.preview(draft)).toMatchObject({ usable: true });
});

test.each([
  [poll("A?", { name: "My poll" }), { field: "name" }, /^The name must be lower-case/],
  [poll("A?", { intro: "Hi {name}" }), { field: "intro" }, /Leave out the braces/],
  [poll("A?", { limits: { nope: 1 } }), { field: "limits" }, /nope/],
  [poll("A?", { questions: [] }), { field: "questions" }, /^The list of questions is empty/],
  [poll(" "), { question: 2, field: "text" }, /^The question is empty\.$/],
  [poll("Caf\ufffd?"), { question: 2, field: "text" }, /Type it again/],
  [poll("Bell\u0007?"), { question: 2, field: "text" }, /Type it again/],
  [withQuestion({ text: "A?", choices: ["One"] }), { question: 1, field: "choices" }, /needs two or more/],
  [
    withQuestion({ text: "A?", choices: ["", "B"] }),
    { question: 1, choice: 0, field: "text" },
    /^The choice is/,
  ],
  [
    withQuestion({ text: "A?", choices: ["B", "b!"] }),
    { question: 1, choice: 1, field: "text" },
    /as choice 1/,
  ],
  [
    withQuestion({ text: "A?", choices: ["A", { text: "B", phrases: [""] }] }),
    { question: 1, choice: 1, field: "phrases" },
    /^A phrase is empty/,
  ],
  [
    withQuestion({ text: "A?", number: { min: 5, max: 5 } }),
    { question: 1, field: "number" },
    /below the highest/,
  ],
  [
    withQuestion({ text: "A?", number: { min: null, max: 5 } }),
    { question: 1, field: "number" },
    /^The lowest/,
  ],
  [poll("A?", { rules: ["Q3 = C1 => SKIP TO Q1"] }), { rule: 0 }, /only skip forwards/],
  [poll("A?", { rules: ["Q1 = C1 => END", "Q1 = C1 => END"] }), { rule: 1 }, /repeats rule 1,/],
  [poll("A?", { rules: ["Q1 = C1 OR Q1 = C2 => SKIP TO Q3"] }), { question: 1 }, /never asked/],
])("problem %# is placed at what it concerns", (draft, place, message) => {
  expect(preview(draft)).toEqual({
    usable: false,
    problems: [{ ...place, message: expect.stringMatching(message) }],
  });
});

test("the chart is in the survey's own words", () => {
  const { chart } = preview({
    name: "visit",
    questions: [
      { text: "On time?", choices: ["Yes", "No"] },
      { text: "How late?", number: { min: 1, max: 60 } },
      { text: "Why?", open: true },
    ],
    rules: ["Q1 = C1 => SKIP TO Q3", "Q2 <= 5 => END"],
  });

  expect(chart.root.boxes.map(({ name }) => name)).toEqual([
    "Q1 On time?",
    "Q2 How late?",
    "Q3 Why?",
    "completed",
  ]);
  expect(chart.arrows.map(({ from, to, events }) => [from, to, ...events])).toEqual([
    ["s_q1", "s_q3", "Yes"],
    ["s_q1", "s_q2", "No"],
    ["s_q2", "s_completed", "an answer, by rule 2"],
    ["s_q2", "s_q3", "an answer, otherwise", "no answer"],
    ["s_q3", "s_completed"],
  ]);
});

test("the YAML reads as the same survey, whatever its texts hold", () => {
  const pieces = [...":#-[],'\"\\&*!|>%@\n\t ", "007", "true", "null", "é", "🍵", "---", "\u2028"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((it) => it.join(""));
  fc.assert(
    fc.property(text, text, (a, b) => {
      const choices = ["007", { text: "true", phrases: [`${a}x${b}`, "1.0"] }];
      const draft = { name: "a", title: `${a}1`, questions: [{ text: `${b}y${a}`, choices }] };
      const { usable, yaml } = preview(draft);
      fc.pre(usable);
      expect(readDefinition(yaml, "a.yaml").document).toEqual(draft);
    }),
    { seed: 7, numRuns: 150 },
  );
});
