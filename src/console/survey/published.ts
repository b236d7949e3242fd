import type { UseQueryOptions } from "@tanstack/react-query";
import type { SurveyDocument, SurveyPreview, UsableSurvey } from "../../api/survey.ts";
import { ApiError, get, post } from "../app/api.ts";
import { type Draft, draftOf } from "./draft.ts";

export interface Version {
  name: string;
  version: number;
  publishedBy: string;
  publishedAt: string;
}

export interface Stored extends Version {
  /** A flow that is no survey has no `questions`. */
  document: Partial<SurveyDocument>;
}

export interface Opened extends Version {
  draft: Draft;
  preview: UsableSurvey;
}

/** The last version that was published under a name, if any was. */
export async function latestOf(name: string, signal?: AbortSignal): Promise<Stored | undefined> {
  try {
    return await get<Stored>(`flows/${name}/versions/latest`, { signal });
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}

/** Null if no survey has the name. */
async function openSurvey(name: string, signal?: AbortSignal): Promise<Opened | null> {
  const latest = /^[a-z][a-z0-9-]*$/.test(name) ? await latestOf(name, signal) : undefined;
  if (!latest?.document.questions) return null;
  const { document, ...version } = latest;
  const preview = await previewOf(document as SurveyDocument, signal);
  if (!preview.usable) throw new Error(preview.problems.map(({ message }) => message).join(" "));
  return { ...version, preview, draft: draftOf(document as SurveyDocument, preview.rules, latest.version) };
}

export async function previewOf(document: SurveyDocument, signal?: AbortSignal): Promise<SurveyPreview> {
  try {
    return await post<SurveyPreview>("surveys/preview", document, { signal });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The usual words for a POST with no answer warn that it may have been done, and this one does nothing.
    if (error.status === 0) throw new Error("The server does not answer. Check that it is still running.");
    if (error.status !== 413) throw error;
    const message = `The survey is too long for the builder. ${error.message} Shorten it, or publish it as a file.`;
    return { usable: false, problems: [{ message }] };
  }
}

export function openedQuery(name: string): UseQueryOptions<Opened | null> {
  return { queryKey: ["survey", name], queryFn: ({ signal }) => openSurvey(name, signal) };
}
