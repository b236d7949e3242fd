import { stringify } from "yaml";
import { chartOf } from "../../check/chart.ts";
import type { Report } from "../../check/check.ts";
import { mermaidOf } from "../../check/mermaid.ts";
import { reportText } from "../../check/report-text.ts";
import { FlowError } from "../../core/errors.ts";
import { type DataDefinition, flowOf, readDefinition } from "../../data/index.ts";
import type { Draft, Examination } from "./chartering.ts";
import type { Press } from "./press.ts";
import { reachOf, strangeTargets } from "./reach.ts";

const MOST_FINDINGS = 10;
/** Each of the findings and the diagram is journalled, and sent to the model. */
const MOST_CHARS = 30_000;
/** A reader would not see them, or would see the text in another order. */
const UNSEEN = /[\p{Cf}\p{Zl}\p{Zp}]/u;

export function readDraft(text: string): DataDefinition {
  return readDefinition(text, "draft.yaml");
}

function clipped(text: string): string {
  return text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS).toWellFormed()}\n(The rest is cut.)` : text;
}

function unsound(findings: string[], diagram = ""): Examination {
  return { sound: false, findings: clipped(findings.join("\n")), diagram: clipped(diagram) };
}

function findingsIn(report: Report): string {
  const findings = report.findings.slice(0, MOST_FINDINGS).map(({ test: _, ...finding }) => finding);
  const left = report.findings.length - findings.length;
  return reportText({ ...report, findings }) + (left > 0 ? ` There are ${left} more.` : "");
}

/** What a file may have, and a model's draft may not. */
async function oversteps({ name, questions, document }: DataDefinition, asked: string, press: Press) {
  const taken = asked && name !== asked ? `It must be "${asked}".` : await press.whyTaken(name);
  const unseen = UNSEEN.exec(JSON.stringify(document))?.[0].codePointAt(0);
  return [
    taken && `name: ${taken}`,
    questions && 'This is a survey. Write a flow, which has "machine".',
    unseen && `It has the unseen character U+${unseen.toString(16).toUpperCase()}. Remove it.`,
  ].filter((it) => typeof it === "string");
}

async function judge(
  { definition: text, name, procedure, notes }: Draft,
  press: Press,
): Promise<Examination> {
  // Blank lines stand in for a fence, so that places are still those of the model's own text.
  const draft = readDraft(text.replace(/^```\w*[^\S\n]*$/gm, ""));
  const refused = await oversteps(draft, name, press);
  if (refused.length > 0) return unsound(refused);
  flowOf(draft, press.registry);

  // What is shown, checked and published has no comment to mislead its reader, and no alias to hide behind.
  const definition = stringify(draft.document, { aliasDuplicateObjects: false, lineWidth: 0 });
  const plain = readDraft(definition);
  const flow = flowOf(plain, press.registry);
  const diagram = mermaidOf(chartOf(flow));
  const strange = strangeTargets(flow, [procedure, ...notes].join("\n\n\n\n"));
  const report = await press.check(plain);
  if (typeof report === "string") return unsound([...strange, `${report} Make the flow simpler.`], diagram);
  if (!report.sound) return unsound([...strange, findingsIn(report)], diagram);
  if (strange.length > 0) return unsound(strange, diagram);
  return {
    sound: true,
    name: flow.name,
    definition,
    diagram,
    reach: reachOf(flow, plain.flow),
    check: reportText(report),
  };
}

/** The draft is only ever parsed as data. */
export function examineDraft(draft: Draft, press: Press): Promise<Examination> {
  return judge(draft, press).catch((error: unknown) => {
    if (error instanceof FlowError) return unsound([error.message]);
    throw error;
  });
}
