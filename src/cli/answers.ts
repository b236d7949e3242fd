import { noSurvey } from "../server/definitions/answers.ts";
import { openReader } from "./backend.ts";
import { isName } from "./listing.ts";
import { loadDefinition } from "./load-flow.ts";
import { writeExport } from "./save-file.ts";
import { UsageError } from "./usage-error.ts";

export async function exportAnswers(survey: string, { out }: { out?: string }): Promise<void> {
  const name = isName(survey) ? survey : (await loadDefinition(survey, {}))?.definition.name;
  if (!name) throw new UsageError(`${survey} is a TypeScript flow, and not a survey.`);
  await using source = await openReader();
  const text = await source.answers(name);
  if (!text) throw new UsageError(noSurvey(name));
  if ((await writeExport(text, out)) && out) console.error(`Exported the answers of ${name} to ${out}.`);
}
