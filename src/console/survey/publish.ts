import { get, post } from "../app/api.ts";
import type { Draft } from "./draft.ts";
import type { Problem } from "./problem.ts";
import { latestOf, previewOf, type Stored, type Version } from "./published.ts";
import { placeProblems, writeSurvey } from "./write-survey.ts";

/** The server gives a check 60 s. */
const DEADLINE_MS = 75_000;

export interface Publication {
  name: string;
  version: number;
  /** False if this server was not started with the name, so that only the console can call it here. */
  served: boolean;
  /** One that someone published while this one was being checked. */
  overtaken: Version | undefined;
}

export type Outcome = { problems: Problem[] } | { rival: Stored } | { published: Publication };

async function versionBetween(name: string, after: number, before: number): Promise<Version | undefined> {
  const { flows } = await get<{ flows: Version[] }>(`flows?name=${name}`);
  return flows.find(({ version, publishedAt }) => publishedAt && version > after && version < before);
}

/** It replaces only the version that the draft began as, or the one that is agreed to as `over`. */
export async function publish(draft: Draft, over?: number): Promise<Outcome> {
  const { document, unmended } = writeSurvey(draft);
  const { name, base } = draft;
  const preview = await previewOf(document);
  if (!preview.usable) return { problems: [...unmended, ...placeProblems(preview.problems, draft)] };
  if (unmended.length > 0) return { problems: unmended };

  const latest = await latestOf(name);
  const expected = over ?? (base?.name === name ? base.version : undefined);
  // The very same document is this draft's own, sent before by a request whose answer was lost.
  if (latest && latest.version !== expected && JSON.stringify(latest.document) !== JSON.stringify(document))
    return { rival: latest };

  const { version, serving } = await post<{ version: number; serving: number | null }>("flows", document, {
    deadlineMs: DEADLINE_MS,
  });
  const after = latest?.version ?? 0;
  const overtaken =
    version > after + 1 ? await versionBetween(name, after, version).catch(() => undefined) : undefined;
  return { published: { name, version, served: serving !== null, overtaken } };
}
