import type { SurveyProblem } from "../../api/survey.ts";
import type { Fault, Path } from "../../data/faults.ts";
import { NOT_TEXT } from "../../data/parse-text.ts";

type Place = Omit<SurveyProblem, "message">;

const SUBJECTS: Record<string, string> = {
  name: "The name",
  title: "The title",
  intro: "The intro",
  closing: "The closing",
  questions: "The list of questions",
  rules: "The list of rules",
  "questions.#": "The question",
  "questions.#.text": "The question",
  "questions.#.number.min": "The lowest number",
  "questions.#.number.max": "The highest number",
  "questions.#.choices": "The list of choices",
  "questions.#.choices.#": "The choice",
  "questions.#.choices.#.text": "The choice",
  "questions.#.choices.#.phrases.#": "A phrase",
  "rules.#": "The rule",
};

/** Where a cause speaks of a file's keys and lines, of which a form has none. */
const REWORDED: [RegExp | string, (whole: string, number: string) => string][] = [
  [/ sounds the same as C(\d)\.$/, (_, number) => ` sounds the same as choice ${number}.`],
  [/ rules\.(\d+), which comes first\.$/, (_, at) => ` rule ${Number(at) + 1}, which comes first.`],
  [/^min must be below max\.$/, () => "The lowest number must be below the highest."],
  [NOT_TEXT, () => "It has a control character, or one that was lost in copying. Type it again."],
];

function placeOf([key, at, part, choice, detail]: Path): Place {
  const field = (it: Path[number] | undefined): Place => (it === undefined ? {} : { field: String(it) });
  if (typeof at !== "number") return field(key);
  if (key === "rules") return { rule: at };
  if (key !== "questions") return field(key);
  return part === "choices" && typeof choice === "number"
    ? { question: at, choice, ...field(detail ?? "text") }
    : { question: at, ...field(part) };
}

export function problemOf({ path, cause }: Fault): SurveyProblem {
  const words = REWORDED.reduce((text, [written, reworded]) => text.replace(written, reworded), cause);
  const pattern = path.map((it) => (typeof it === "number" ? "#" : it)).join(".");
  const subject = Object.hasOwn(SUBJECTS, pattern) ? SUBJECTS[pattern] : path.join(".");
  // A cause about a value's shape, such as "is empty.", follows the name of the value.
  const message = /^(is|must|can|needs) /.test(words) ? `${subject} ${words}` : words;
  return { message, ...placeOf(path) };
}
