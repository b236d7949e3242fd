import { stringify } from "csv-stringify/sync";
import type { Queryable } from "../../core/definition.ts";
import { isRecord, type Json } from "../../core/json.ts";
import { questionsOf } from "../../data/index.ts";
import { FRAMING } from "../../runtime/audit-trail.ts";
import { wordsAsText } from "../../runtime/spreadsheet.ts";
import { definitionsIn } from "../../store/definition-source.ts";
import { type SurveyRun, surveyRuns, versionsRun } from "../../store/survey-runs.ts";
import { definitionIn } from "./built-versions.ts";

/** The id of the question that a version has under each heading, in the order in which it asks them. */
type Layout = Map<string, string>;
type Layouts = Map<number, Layout>;

const RUN_HEADINGS = ["run_id", "version", "started_at", "status", "stopped_at", "skipped"];

/** Other control characters would act on a terminal, and some end a spreadsheet's reading of the file. */
function cell(value: Json): string | number {
  if (typeof value === "number") return value;
  return wordsAsText(
    String(value)
      .toWellFormed()
      .replace(/(?![\t\r\n])\p{Cc}/gu, " "),
  );
}

function lines(rows: (string | number)[][]): string {
  return stringify(rows, { record_delimiter: FRAMING.csv.end, quoted_string: true });
}

async function layoutsOf(db: Queryable, name: string): Promise<Layouts> {
  const source = definitionsIn(db);
  const layouts: Layouts = new Map();
  for (const version of ["latest" as const, ...(await versionsRun(db, name))]) {
    const stored = await source.version(name, version);
    const questions = stored && questionsOf(definitionIn(stored));
    // A question that was reworded, or whose id was given to another, is not the same question.
    if (questions)
      layouts.set(stored.version, new Map(questions.map(({ id, text }) => [`${id}: ${text}`, id])));
  }
  return layouts;
}

function rowOf(run: SurveyRun, headings: string[], layout: Layout = new Map()): (string | number)[] {
  const { context, status } = run.snapshot;
  const answers = new Map(Object.entries(isRecord(context.answers) ? context.answers : {}));
  const ids = [...layout.values()];
  const completed = run.state === "completed";
  // Each question is a state with its id, and a survey only moves forwards.
  const passed = completed ? ids : ids.slice(0, Math.max(0, ids.indexOf(run.state)));
  return [
    run.id,
    run.flowVersion,
    run.startedAt.toISOString(),
    completed ? "completed" : status === "active" ? "in_progress" : "unfinished",
    completed ? "" : run.state,
    passed.filter((id) => !answers.has(id)).join(" "),
    ...headings.map((heading) => cell(answers.get(layout.get(heading) ?? "") ?? "")),
  ];
}

async function* csv(db: Queryable, name: string, layouts: Layouts): AsyncGenerator<string> {
  const headings = [...new Set([...layouts.values()].flatMap((layout) => [...layout.keys()]))];
  yield FRAMING.csv.start + lines([[...RUN_HEADINGS, ...headings.map(cell)]]);
  for await (const runs of surveyRuns(db, name, [...layouts.keys()]))
    yield lines(runs.map((run) => rowOf(run, headings, layouts.get(run.flowVersion))));
}

export function noSurvey(name: string): string {
  return `No survey named "${name}" is stored. See: ringfence versions`;
}

/** A survey's answers as CSV, a page of runs at a time. Nothing if no survey has the name. */
export async function answersOf(db: Queryable, name: string): Promise<AsyncIterable<string> | undefined> {
  const layouts = await layoutsOf(db, name);
  return layouts.size > 0 ? csv(db, name, layouts) : undefined;
}
