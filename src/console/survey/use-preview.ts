import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import type { Draft } from "./draft.ts";
import type { Problem } from "./problem.ts";
import { type Opened, previewOf } from "./published.ts";
import { placeProblems, writeSurvey } from "./write-survey.ts";

const PAUSE_MS = 250;

export interface Preview {
  /** The last draft that had no problem. */
  good: Pick<Opened, "draft" | "preview"> | undefined;
  problems: Problem[];
  /** The server has not yet answered for the draft as it is now. */
  behind: boolean;
  error: Error | null;
  retry(): void;
}

function useAfterPause<T>(value: T): T {
  const [paused, setPaused] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return paused;
}

async function judged(
  draft: Draft,
  signal: AbortSignal,
): Promise<{ good?: Preview["good"]; problems: Problem[] }> {
  const { document, unmended } = writeSurvey(draft);
  const preview = await previewOf(document, signal);
  if (!preview.usable) return { problems: placeProblems(preview.problems, draft) };
  return { problems: [], good: unmended.length === 0 ? { draft, preview } : undefined };
}

export function usePreview(draft: Draft, opened: Opened | undefined): Preview {
  const paused = useAfterPause(draft);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["survey-preview", paused],
    queryFn: ({ signal }) => judged(paused, signal),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const [good, setGood] = useState<Preview["good"]>(opened);
  if (data?.good && data.good !== good) setGood(data.good);
  const problems = useMemo(() => [...writeSurvey(draft).unmended, ...(data?.problems ?? [])], [draft, data]);
  return { good, problems, behind: isFetching || paused !== draft, error, retry: () => void refetch() };
}
