import { type ReactNode, useEffect, useState } from "react";
import { useMay, useMe } from "../app/me.ts";
import { hrefOf } from "../app/route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { count } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import type { Draft } from "./draft.ts";
import { focusOn } from "./editing.ts";
import { type Problem, placeOf } from "./problem.ts";
import type { Publication } from "./publish.ts";
import { byWhom } from "./publish-notices.tsx";
import type { Opened } from "./published.ts";
import { AnswersButton, CallLink } from "./survey-links.tsx";

interface Props {
  draft: Draft;
  opened: Opened | undefined;
  /** The draft is not what was published, or what a new survey begins as. */
  changed: boolean;
  problems: Problem[];
  waiting: boolean;
  publication: Publication | undefined;
  onProblems(): void;
  onDiscard(): void;
  onPublish(): void;
}

const CALL = placeOf("call");
const WHY_OFF = placeOf("why-off");

function ProblemCount({ problems, onProblems }: Pick<Props, "problems" | "onProblems">): ReactNode {
  const places = new Set(problems.map(({ place }) => place)).size;
  const isWrong = problems.some(({ blank }) => !blank);
  if (places === 0) return null;
  return (
    <button type="button" className={`survey-count ${isWrong ? "wrong" : ""}`} onClick={onProblems}>
      {isWrong && <Icon name="warning" />}
      {isWrong ? count(places, "problem") : `${places} to fill in`}
    </button>
  );
}

function Discard({ opened, onDiscard }: Pick<Props, "opened" | "onDiscard">): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        Discard
      </button>
      {asking && (
        <Dialog title="Discard this draft?" onClose={() => setAsking(false)}>
          <p>
            {opened
              ? `Your changes are lost, and you go back to version ${opened.version}.`
              : "It has not been published, so all of it is lost."}
          </p>
          <form method="dialog" className="row">
            <button type="submit">Keep editing</button>
            <button type="button" className="danger" onClick={onDiscard}>
              Discard the draft
            </button>
          </form>
        </Dialog>
      )}
    </>
  );
}

export function EditorHead(props: Props): ReactNode {
  const { draft, opened, changed, waiting, publication, onPublish } = props;
  const [me, may] = [useMe(), useMay("administer")];
  const settled = opened && !changed;
  const off = !may || settled || waiting;

  useEffect(() => publication && focusOn(CALL), [publication]);

  return (
    <>
      <div className="page-head survey-head">
        <a
          className="button icon-button"
          href={hrefOf("surveys")}
          aria-label="All surveys"
          title="All surveys"
        >
          <Icon name="left" />
        </a>
        <h1 dir="auto">{draft.title.trim() || draft.name || "New survey"}</h1>
        {settled ? (
          <span className="tag good" title={`Published ${byWhom(opened)}`}>
            Version {opened.version}
          </span>
        ) : (
          <span className="tag warn">{opened ? "Unpublished changes" : "Draft"}</span>
        )}
        <div className="row end">
          <ProblemCount {...props} />
          {changed && !waiting && <Discard {...props} />}
          {opened && <AnswersButton name={opened.name} />}
          {opened && (
            <CallLink
              id={CALL}
              name={opened.name}
              className={settled ? "button primary" : "button"}
              title={`Calls version ${opened.version}`}
            />
          )}
          <button
            type="button"
            className={settled ? "" : "primary"}
            aria-disabled={Boolean(off)}
            aria-describedby={may ? undefined : WHY_OFF}
            title={settled ? "Nothing has changed since it was published" : undefined}
            onClick={() => off || onPublish()}
          >
            {waiting && <span className="spinner" />}
            {waiting ? "Checking…" : "Publish"}
          </button>
        </div>
      </div>
      {!may && (
        <p id={WHY_OFF} className="notice warn">
          Publish is off, as {me.name} lacks the right to administer. Download the definition for someone who
          has it.
        </p>
      )}
    </>
  );
}
