import { createContext, useContext, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { count } from "../ui/format.ts";
import type { Draft } from "./draft.ts";
import { drafts, keepDraft } from "./drafts.ts";
import type { Edit } from "./edits.ts";
import { writeRule } from "./write-rule.ts";

export interface Aftermath {
  /** The id of the element that the keyboard goes on from, given the draft before the edit. */
  focus?: (draft: Draft) => string;
  /** For a screen reader. */
  say?: string;
  /** What the edit removes, which can be brought back until the next. */
  removes?: string;
}

export type Apply = (edit: Edit, aftermath?: Aftermath) => void;

export interface Removal {
  words: string;
  /** The draft that it left. Once that has changed, undoing would lose the change. */
  left: Draft;
  undo(): void;
}

export const Editing = createContext<Apply>(() => {});

export function useEdit(): Apply {
  return useContext(Editing);
}

export function focusOn(id: string): void {
  const element = document.getElementById(id);
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
}

function removalWords(what: string, before: Draft, left: Draft): string {
  const broken = ({ rules, questions }: Draft): number =>
    rules.filter((it) => typeof writeRule(it, questions) !== "string").length;
  const more = broken(left) - broken(before);
  return more > 0 ? `${what} is removed. Mend ${count(more, "rule")}.` : `${what} is removed.`;
}

/** Edits the draft that is kept under `name`, which begins as `first`. */
export function useEditing(name: string, first: Draft): { apply: Apply; said: string; removal?: Removal } {
  const [last, setLast] = useState<{ said: string; removal?: Removal }>({ said: "" });
  const apply = useMemo((): Apply => {
    return (edit, { focus, say = "", removes } = {}) => {
      const before = drafts.get().get(name) ?? first;
      const left = edit(before);
      const from = document.activeElement?.id ?? "";
      const undo = (): void => apply(() => before, { focus: () => from, say: `${removes} is back.` });
      const show = (): void => {
        keepDraft(name, left);
        setLast({
          said: say,
          removal: removes ? { words: removalWords(removes, before, left), left, undo } : undefined,
        });
      };
      if (!focus) return show();
      flushSync(show);
      focusOn(focus(before));
    };
  }, [name, first]);
  return { apply, ...last };
}
