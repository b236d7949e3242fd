import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { JournalEntry } from "../core/entry.ts";
import { saveFile } from "./save-file.ts";
import { UsageError } from "./usage-error.ts";

/** Whether there is no such file, or it holds only what the journal does too. */
function mayWrite(path: string, journal: readonly JournalEntry[]): boolean {
  if (!existsSync(path)) return true;
  const held = statSync(path).isFile() && readFileSync(path, "utf8");
  return journal.some(
    ({ input }) => input.kind === "effect" && Object(Object(input.outcome).output).definition === held,
  );
}

/** Before any draft is paid for. `journal` is that of the run which is being taken up. */
export function refuseOut(out: string, journal: readonly JournalEntry[]): void {
  if (!/\.ya?ml$/i.test(out)) throw new UsageError(`--out ${out} must end in .yaml.`);
  try {
    accessSync(dirname(out), constants.W_OK);
  } catch {
    throw new UsageError(`--out ${out} cannot be written. Name a file in a writable folder.`);
  }
  if (!mayWrite(out, journal))
    throw new UsageError(
      `--out ${out} exists, and is no draft of this run. Remove it, or name another file.`,
    );
}

/** Gives the file, which is one named for the run if there is no `out`, or that has since been edited. */
export async function saveDraft(
  draft: string,
  out: string | undefined,
  runId: string,
  journal: readonly JournalEntry[],
): Promise<string> {
  const path = out && mayWrite(out, journal) ? out : `charter-${runId}.yaml`;
  await saveFile([draft], path);
  return path;
}
