import { Document, visit } from "yaml";
import type { SurveyPreview } from "../../api/survey.ts";
import { chartOf } from "../../check/chart.ts";
import { FlowError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { faultsIn } from "../../data/faults.ts";
import { flowOf, readDefinition } from "../../data/index.ts";
import { readRule } from "../../data/survey/rule.ts";
import type { Survey } from "../../data/survey/survey-shape.ts";
import { problemOf } from "./problems.ts";
import { wordedChart } from "./worded-chart.ts";

const MAX_PROBLEMS = 200;

function yamlOf(survey: JsonObject): string {
  const document = new Document(survey);
  visit(document, {
    Pair(_, { key, value }) {
      if (["number", "phrases"].includes(String(key))) Object(value).flow = true;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** `draft` is JSON that has `questions` and no `machine`, so it is read as a survey. */
export function previewOf(draft: string): SurveyPreview {
  try {
    // Written as it is, such a character would be refused before any field was known.
    const json = draft.replace(
      /[\u007f-\u009f\ufffd]/g,
      (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const definition = readDefinition(json, "survey.json");
    const { questions, rules: written = [] } = definition.document as Survey;
    const rules = written.map((it) => readRule(it, questions));
    return {
      usable: true,
      yaml: yamlOf(definition.document),
      chart: wordedChart(chartOf(flowOf(definition, {})), questions, rules),
      rules: rules.map(({ anyOf, to }) => ({ anyOf, to })),
    };
  } catch (error) {
    if (!(error instanceof FlowError)) throw error;
    return { usable: false, problems: faultsIn(error).slice(0, MAX_PROBLEMS).map(problemOf) };
  }
}
