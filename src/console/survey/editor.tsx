import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useStore } from "../app/store.ts";
import { Notice } from "../ui/notice.tsx";
import { blankDraft, type Draft, type Id } from "./draft.ts";
import { drafts, draftsLast, keepDraft } from "./drafts.ts";
import { Editing, useEditing } from "./editing.ts";
import { EditorHead } from "./editor-head.tsx";
import { HeadingFields } from "./heading-fields.tsx";
import { PreviewCards } from "./preview-cards.tsx";
import { type Problem, WHOLE } from "./problem.ts";
import { goToFirst, Problems, ShownProblems } from "./problems.tsx";
import type { Publication } from "./publish.ts";
import { byWhom, Published, Refusal, RivalDialog } from "./publish-notices.tsx";
import type { Opened } from "./published.ts";
import { Questions } from "./questions.tsx";
import { Rules } from "./rules.tsx";
import { usePreview } from "./use-preview.ts";
import { usePublishing } from "./use-publishing.ts";
import { writeSurvey } from "./write-survey.ts";

const BLANK = blankDraft();

interface Props {
  /** What its draft is kept under. */
  name: string;
  opened?: Opened;
  /** What was published from this page a moment ago. */
  publication: Publication | undefined;
  onPublished(publication: Publication): void;
  onDiscard(): void;
}

function textOf(draft: Draft): string {
  const { document, unmended } = writeSurvey(draft);
  return JSON.stringify([document, unmended.length]);
}

/** A field that is only empty is not marked until the user asks, or tries to publish. */
function useShown(problems: Problem[], behind: boolean): [Problem[], (problems: Problem[]) => void] {
  const [asked, setAsked] = useState(false);
  if (asked && !behind && problems.length === 0) setAsked(false);
  // By their text, so that a key pressed in one field does not draw every other again.
  const text = JSON.stringify(problems.filter(({ blank }) => asked || !blank));
  const reveal = (all: Problem[]): void => {
    setAsked(true);
    goToFirst(all);
  };
  return [useMemo(() => JSON.parse(text), [text]), reveal];
}

/** A draft whose edits were all taken back would hide the versions that others publish later. */
function useDropUnchanged(name: string, changed: boolean): void {
  const latest = useRef(changed);
  useEffect(() => {
    latest.current = changed;
  });
  useEffect(() => () => void (latest.current || keepDraft(name, undefined)), [name]);
}

export function Editor({ name, opened, publication, onPublished, onDiscard }: Props): ReactNode {
  const first = opened?.draft ?? BLANK;
  const draft = useStore(drafts).get(name) ?? first;
  const changed = textOf(draft) !== textOf(first);
  const { apply, said, removal } = useEditing(name, first);
  const preview = usePreview(draft, opened);
  const [shown, reveal] = useShown(preview.problems, preview.behind);
  const publishing = usePublishing(name, { onProblems: reveal, onPublished });
  const [entered, setEntered] = useState<Id>();
  const lasts = useStore(draftsLast);
  const { waiting, rival } = publishing;
  const fresh = changed ? undefined : publication;
  const isOutrun = changed && !waiting && opened && opened.version !== draft.base?.version;
  useDropUnchanged(name, changed);

  return (
    <Editing value={apply}>
      <ShownProblems value={shown}>
        <EditorHead
          {...{ draft, opened, changed, waiting, onDiscard }}
          problems={preview.problems}
          publication={publication}
          onProblems={() => reveal(preview.problems)}
          onPublish={() => publishing.start(draft)}
        />
        <Published publication={fresh} />
        <Refusal error={publishing.error} />
        <Notice>
          {isOutrun &&
            `Version ${opened.version} was published ${byWhom(opened)}, after this draft began. Discard the draft to see it. `}
          {!lasts &&
            "This browser does not store the draft, so a reload loses it. Download the definition first."}
        </Notice>
        <div className="survey-editor">
          <fieldset className="survey-form" disabled={waiting} aria-label="The draft">
            <div id={WHOLE} tabIndex={-1} className="survey-whole">
              <Problems place={WHOLE} />
            </div>
            <HeadingFields draft={draft} />
            <Questions questions={draft.questions} onEnter={setEntered} />
            <Rules draft={draft} />
          </fieldset>
          <div className="survey-undo" role="status">
            {removal?.left === draft && !waiting && (
              <>
                {removal.words}
                <button type="button" onClick={removal.undo}>
                  Undo
                </button>
              </>
            )}
          </div>
          <PreviewCards preview={preview} entered={entered} />
        </div>
        <p className="unseen" role="status">
          {waiting ? "Checking the survey, which can take a minute." : said}
        </p>
        {rival && (
          <RivalDialog
            rival={rival}
            related={draft.base?.name === rival.name}
            onReplace={() => publishing.start(draft, rival.version)}
            onClose={publishing.dismiss}
          />
        )}
      </ShownProblems>
    </Editing>
  );
}
