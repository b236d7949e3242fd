import type { Condition, Draft, Id } from "./draft.ts";

const MOST_LETTERS = 60;

export const SIGNS: Record<Condition["sign"], string> = {
  "=": "is",
  "!=": "is not",
  "<": "is below",
  "<=": "is at most",
  ">": "is above",
  ">=": "is at least",
};

export function shortened(text: string): string {
  const letters = [...text.trim()];
  return letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join("")}…` : letters.join("");
}

/** What a rule calls a question, also one that is gone. */
export function questionWords({ questions, removed }: Draft, id: Id): string {
  const at = questions.findIndex((it) => it.id === id);
  if (at < 0) return removedWords(removed[id]);
  return [`Q${at + 1}`, shortened(questions[at]?.text ?? "")].filter(Boolean).join(" · ");
}

export function removedWords(text: string | undefined): string {
  return text ? `Removed: ${shortened(text)}` : "Removed";
}
