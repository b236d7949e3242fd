import { stringify } from "csv-stringify/sync";
import type { Queryable } from "../../core/definition.ts";
import { isRecord } from "../../core/json.ts";
import { questionsOf } from "../../data/index.ts";
import { FRAMING } from "../../runtime/audit-trail.ts";
import { asText } from "../../runtime/spreadsheet.ts";
import { definitionsIn } from "../../store/definition-source.ts";
import { type SurveyRun, surveyRuns, versionsRun } from "../../store/survey-runs.ts";
import { definitionIn } from "./built-versions.ts";

/** For each version, the id of the question that it has under each heading. */
type Layouts = Map<number, Map<string, string>>;

const COMPLETED = "completed";

/** Other control characters would act on a terminal, and some end a spreadsheet's reading of the file. */
function cell(text: string): string {
  return asText(text.toWellFormed().replace(/(?![\t\r\n])\p{Cc}/gu, " "));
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

function answerTo(id: string | undefined, { snapshot }: SurveyRun): string {
  const { answers } = snapshot.context;
  return id !== undefined && isRecord(answers) && Object.hasOwn(answers, id) ? cell(String(answers[id])) : "";
}

async function* csv(db: Queryable, name: string, layouts: Layouts): AsyncGenerator<string> {
  const headings = [...new Set([...layouts.values()].flatMap((layout) => [...layout.keys()]))];
  yield FRAMING.csv.start + lines([["run_id", "version", "started_at", "completed", ...headings.map(cell)]]);
  for await (const runs of surveyRuns(db, name, [...layouts.keys()])) {
    yield lines(
      runs.map((run) => [
        run.id,
        run.flowVersion,
        run.startedAt.toISOString(),
        run.state === COMPLETED ? "yes" : "no",
        ...headings.map((heading) => answerTo(layouts.get(run.flowVersion)?.get(heading), run)),
      ]),
    );
  }
}

export function noSurvey(name: string): string {
  return `No survey named "${name}" is stored. See: ringfence versions`;
}

/** A survey's answers as CSV, a page of runs at a time. Nothing if no survey has the name. */
export async function answersOf(db: Queryable, name: string): Promise<AsyncIterable<string> | undefined> {
  const layouts = await layoutsOf(db, name);
  return layouts.size > 0 ? csv(db, name, layouts) : undefined;
}
