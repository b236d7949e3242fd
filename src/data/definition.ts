import { defineFlow } from "../core/define-flow.ts";
import { FlowError, MachineError } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { isRecord, type JsonObject } from "../core/json.ts";
import { compileFlow } from "./compile-flow.ts";
import { type Locate, refusal } from "./faults.ts";
import { fitShape } from "./fit-shape.ts";
import { type FlowData, flowShape } from "./flow-shape.ts";
import { MAX_DEFINITION_BYTES, MAX_STATES } from "./limits.ts";
import { parseText, TOO_LARGE } from "./parse-text.ts";
import { placeProblem } from "./place-problem.ts";
import type { Registry } from "./registry.ts";
import { Site } from "./site.ts";
import { statesOf } from "./state-tree.ts";
import { compileSurvey, questionId } from "./survey/compile-survey.ts";
import { pathProblems } from "./survey/path-problems.ts";
import { readRule } from "./survey/rule.ts";
import { checkSurvey } from "./survey/survey-problems.ts";
import { surveyShape } from "./survey/survey-shape.ts";
import { type Tree, treeOf } from "./tree.ts";

/** A flow or a survey that has been read, and has the right shape. */
export interface DataDefinition {
  name: string;
  /** What to store. As JSON with its keys in order, it reads as the same flow. */
  document: JsonObject;
  /** The document itself, or the flow that its survey compiles to. */
  flow: FlowData;
  questions?: { id: string; text: string }[];
  locate: Locate;
}

function surveyIn(tree: Tree): Pick<DataDefinition, "flow" | "questions"> {
  const survey = fitShape(surveyShape, tree);
  const site = new Site(tree.locate);
  checkSurvey(survey, site);
  const rules = site
    .at("rules")
    .each(survey.rules, (it, here) => here.attempt(() => readRule(it, survey.questions)) ?? [])
    .flat();
  if (site.faults.length > 0) throw refusal(tree.locate, site.faults);
  const astray = pathProblems(survey.questions, rules);
  if (astray.length > 0) throw refusal(tree.locate, astray, { wellFormed: true });
  const flow = compileSurvey(survey, rules);
  return { flow, questions: survey.questions.map(({ text }, at) => ({ id: questionId(at), text })) };
}

/** Reads a flow or a survey: as JSON if `file` ends in .json, and otherwise as YAML, which JSON also is. */
export function readDefinition(source: Uint8Array | string, file: string): DataDefinition {
  const tree = treeOf(parseText(source, file));
  const { value: document, locate } = tree;
  if (!isRecord(document) || !("machine" in document || "questions" in document))
    throw new FlowError(
      `${locate([])}: This is neither a flow, which has "machine", nor a survey, which has "questions".`,
    );
  const read = "machine" in document ? { flow: fitShape(flowShape, tree) } : surveyIn(tree);
  // Aliases and escapes can make the stored form the larger one, and that must be readable too.
  if (new TextEncoder().encode(JSON.stringify(document)).length > MAX_DEFINITION_BYTES)
    throw new FlowError(`${file}: ${TOO_LARGE}`);
  const extra = statesOf(read.flow)[MAX_STATES + 1];
  if (extra)
    throw refusal(locate, [{ path: extra.path, cause: `A flow can have at most ${MAX_STATES} states.` }]);
  return { name: read.flow.name, document, locate, ...read };
}

/** `version` replaces the document's own. */
export function flowOf({ flow, locate }: DataDefinition, registry: Registry, version?: number): Flow {
  const site = new Site(locate);
  const definition = compileFlow({ ...flow, version: version ?? flow.version }, registry, site);
  if (site.faults.length > 0) throw refusal(locate, site.faults, { wellFormed: true });
  try {
    return defineFlow(definition as never);
  } catch (error) {
    if (!(error instanceof FlowError)) throw error;
    const wellFormed = error instanceof MachineError;
    const problems = wellFormed ? error.problems : error.message.split("\n  - ").slice(1);
    const faults = problems.map((problem) => placeProblem(flow, problem));
    throw refusal(locate, faults, { wellFormed, cause: error });
  }
}

/** Undefined unless it is a survey, whose runs keep `context.answers` by these ids. */
export function questionsOf({ questions }: DataDefinition): DataDefinition["questions"] {
  return questions;
}
