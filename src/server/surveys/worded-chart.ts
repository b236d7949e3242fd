import type { Arrow, Box, Chart } from "../../api/chart.ts";
import { listOf } from "../../core/words.ts";
import { questionId } from "../../data/survey/compile-survey.ts";
import type { Rule } from "../../data/survey/rule.ts";
import { choicesOf } from "../../data/survey/survey-problems.ts";
import type { Question } from "../../data/survey/survey-shape.ts";

const QUESTION_LETTERS = 36;
const CHOICE_LETTERS = 24;

function shortened(text: string, most: number): string {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

function answerIn(event: string, question: Question): string {
  const [, reply = ""] = event.split("_");
  const choice = choicesOf(question)[Number(reply.slice(1)) - 1];
  if (choice) return shortened(choice.text, CHOICE_LETTERS);
  return reply === "SKIP" ? "no answer" : "an answer";
}

/** Names a survey's states by their questions, and its events by their answers. Labels keep their guards. */
export function wordedChart({ root, arrows }: Chart, questions: Question[], rules: Rule[]): Chart {
  const positionOf = (id: string): number => root.boxes.findIndex((box) => box.id === id);

  function wordedBox(box: Box): Box {
    const question = questions.find((_, at) => questionId(at) === box.state);
    return question
      ? { ...box, name: `${box.name.toUpperCase()} ${shortened(question.text, QUESTION_LETTERS)}` }
      : box;
  }

  function wordedArrow(arrow: Arrow): Arrow {
    const [from, to] = [positionOf(arrow.from), positionOf(arrow.to)];
    const question = questions[from];
    if (!question) return arrow;
    const deciding = rules.flatMap((rule, at) => (rule.after === from && rule.to === to ? `${at + 1}` : []));
    const worded = arrow.labels.map((label) => {
      const [event = "", guard] = label.split(" ");
      const answer = answerIn(event, question);
      if (!guard) return answer;
      return guard === "[else]" ? `${answer}, otherwise` : `${answer}, by rule ${listOf(deciding, "or")}`;
    });
    const isOnlyWay = arrows.every((it) => it === arrow || it.from !== arrow.from);
    return { ...arrow, events: isOnlyWay ? [] : [...new Set(worded)] };
  }

  return { root: { ...root, boxes: root.boxes.map(wordedBox) }, arrows: arrows.map(wordedArrow) };
}
