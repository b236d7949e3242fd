import { ApiError, post } from "../app/api.ts";
import type { Draft } from "./draft.ts";
import type { Problem } from "./problem.ts";
import { latestOf, previewOf, type Stored } from "./published.ts";
import { placeProblems, writeSurvey } from "./write-survey.ts";

/** The server gives a check 60 s. */
const DEADLINE_MS = 75_000;

export interface Publication {
  name: string;
  version: number;
  /** False if this server was not started with the name, so that only the console can call it here. */
  served: boolean;
}

export type Outcome = { problems: Problem[] } | { rival: Stored } | { published: Publication };

/** It replaces only the version that the draft began as, or the one that is agreed to as `over`. */
export async function publish(draft: Draft, over?: number): Promise<Outcome> {
  const { document, unmended } = writeSurvey(draft);
  const { name, base } = draft;
  const preview = await previewOf(document);
  if (!preview.usable) return { problems: [...unmended, ...placeProblems(preview.problems, draft)] };
  if (unmended.length > 0) return { problems: unmended };

  const latest = await latestOf(name);
  const last = latest?.version ?? 0;
  const expected = over ?? (base?.name === name ? base.version : undefined);
  // The very same document is this draft's own, sent before by a request whose answer was lost.
  if (latest && last !== expected && JSON.stringify(latest.document) !== JSON.stringify(document))
    return { rival: latest };

  try {
    const { version, serving } = await post<{ version: number; serving: number | null }>(
      `flows?over=${last}`,
      document,
      {
        deadlineMs: DEADLINE_MS,
      },
    );
    return { published: { name, version, served: serving !== null } };
  } catch (error) {
    // Someone may have published while this one was being checked.
    const rival = error instanceof ApiError && error.status === 409 ? await latestOf(name) : undefined;
    if (rival && rival.version !== last) return { rival };
    throw error;
  }
}
