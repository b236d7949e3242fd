import { keep, kept } from "../app/kept.ts";
import { Store } from "../app/store.ts";
import { type Draft, draftShape } from "./draft.ts";

/** Stands for a survey that has no name yet, in an address too. No name has an underscore. */
export const NEW = "_new";

const KEY = "survey-drafts";

function stored(): Map<string, Draft> {
  try {
    const entries = Object.entries(JSON.parse(kept("localStorage", KEY) ?? "{}"));
    return new Map(
      entries.flatMap(([name, it]) => {
        const { data } = draftShape.safeParse(it);
        return data ? [[name, data]] : [];
      }),
    );
  } catch {
    return new Map();
  }
}

/** The unpublished drafts in this browser, by the name that each was opened under. */
export const drafts = new Store<ReadonlyMap<string, Draft>>(stored());

/** False while the browser blocks its storage, or has filled it. */
export const draftsLast = new Store(true);

// Otherwise one tab would write its old copy over what another has changed.
addEventListener("storage", ({ key }) => key?.endsWith(KEY) && drafts.set(stored()));

export function keepDraft(name: string, draft: Draft | undefined): void {
  const all = new Map(drafts.get());
  if (draft) all.set(name, draft);
  else if (!all.delete(name)) return;
  const json = JSON.stringify(Object.fromEntries(all));
  keep("localStorage", KEY, json);
  draftsLast.set(kept("localStorage", KEY) === json);
  drafts.set(all);
}
