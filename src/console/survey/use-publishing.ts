import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { queries } from "../app/queries.ts";
import type { Draft } from "./draft.ts";
import { drafts, keepDraft } from "./drafts.ts";
import type { Problem } from "./problem.ts";
import { type Outcome, type Publication, publish } from "./publish.ts";
import { openedQuery, type Stored } from "./published.ts";

export interface Publishing {
  start(draft: Draft, over?: number): void;
  waiting: boolean;
  error: Error | null;
  /** What it would replace, which the user has not agreed to. */
  rival: Stored | undefined;
  dismiss(): void;
}

interface Endings {
  onProblems(problems: Problem[]): void;
  onPublished(publication: Publication): void;
}

async function publishKept(name: string, draft: Draft, over: number | undefined): Promise<Outcome> {
  const outcome = await publish(draft, over);
  if ("rival" in outcome) void queries.invalidateQueries(openedQuery(draft.name));
  if (!("published" in outcome)) return outcome;
  // With the draft gone, the version before it would show for a moment.
  await queries.cancelQueries(openedQuery(draft.name));
  await queries.prefetchQuery(openedQuery(draft.name));
  if (drafts.get().get(name) === draft) keepDraft(name, undefined);
  void queries.invalidateQueries({ queryKey: ["catalog"] });
  return outcome;
}

/** Publishes the draft that is kept under `name`. It goes on if the page is left, but then calls neither ending. */
export function usePublishing(name: string, { onProblems, onPublished }: Endings): Publishing {
  const { mutate, isPending, error, data } = useMutation({
    mutationFn: ({ draft, over }: { draft: Draft; over: number | undefined }) =>
      publishKept(name, draft, over),
  });
  const [dismissed, setDismissed] = useState<Outcome>();
  // Only once the wait has been drawn as over can a field take the focus.
  const showProblems = useEffectEvent(onProblems);
  useEffect(() => {
    if (data && "problems" in data) showProblems(data.problems);
  }, [data]);
  return {
    start: (draft, over) =>
      mutate({ draft, over }, { onSuccess: (it) => "published" in it && onPublished(it.published) }),
    waiting: isPending,
    error,
    rival: data && data !== dismissed && "rival" in data ? data.rival : undefined,
    dismiss: () => setDismissed(data),
  };
}
