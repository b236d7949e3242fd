import type { Chart } from "./chart.ts";
import type { Json } from "./json.ts";

export type SurveyChoice = string | { text: string; phrases: string[] };

/** It has exactly one of `choices`, `number` and `open`. */
export interface SurveyQuestion {
  text: string;
  choices?: SurveyChoice[];
  number?: { min: number; max: number };
  open?: true;
}

/** A survey as it is published. Its other keys are those of any flow, such as `persona` and `limits`. */
export interface SurveyDocument {
  name: string;
  title?: string;
  intro?: string;
  closing?: string;
  verbatim?: boolean;
  questions: SurveyQuestion[];
  rules?: string[];
  [key: string]: Json | SurveyQuestion[] | undefined;
}

export interface SurveyComparison {
  /** Counted from 0. */
  question: number;
  sign: "=" | "!=" | "<" | "<=" | ">" | ">=";
  /** A choice's number from 1, or the number that the answer is compared with. */
  value: number;
}

/** What a written rule means. */
export interface SurveyRule {
  /** It holds if all the comparisons of any one list do. */
  anyOf: SurveyComparison[][];
  /** A question, counted from 0. One past the last is the end. */
  to: number;
}

/** `question`, `choice` and `rule` count from 0. With none of them and no `field`, it concerns the whole. */
export interface SurveyProblem {
  message: string;
  question?: number;
  choice?: number;
  rule?: number;
  /** A key of the choice, of the question or else of the survey, such as `phrases`, `number` or `name`. */
  field?: string;
}

export interface UsableSurvey {
  usable: true;
  /** A file that reads as the same survey. */
  yaml: string;
  /** Its boxes' names and arrows' events are in the survey's own words. */
  chart: Chart;
  rules: SurveyRule[];
}

export interface UnusableSurvey {
  usable: false;
  /** Mending these can bring others to light. */
  problems: SurveyProblem[];
}

/** The checker's search is not part of it: that runs when a survey is published. */
export type SurveyPreview = UsableSurvey | UnusableSurvey;
