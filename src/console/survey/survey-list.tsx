import type { ReactNode } from "react";
import type { CatalogFlow } from "../../api/catalog.ts";
import { useApi, useCatalog } from "../app/queries.ts";
import { hrefOf } from "../app/route.ts";
import { useStore } from "../app/store.ts";
import { count, dateTime } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Draft } from "./draft.ts";
import { drafts, NEW } from "./drafts.ts";
import type { Stored } from "./published.ts";
import { AnswersButton, CallLink } from "./survey-links.tsx";

const QUESTIONS_SHOWN = 3;

function Outline({ questions }: { questions: { text: string }[] }): ReactNode {
  const more = questions.length - QUESTIONS_SHOWN;
  return (
    <ol className="survey-outline">
      {[...questions.slice(0, QUESTIONS_SHOWN).entries()].map(([at, { text }]) => (
        <li key={at}>
          <span className="survey-number">Q{at + 1}</span>
          <bdi>{text || "Not written yet"}</bdi>
        </li>
      ))}
      {more > 0 && <li className="aside">and {count(more, "more question")}</li>}
    </ol>
  );
}

function PublishedTile({
  flow: { name, title, version },
  drafted,
}: {
  flow: CatalogFlow;
  drafted: boolean;
}): ReactNode {
  const { data, error } = useApi<Stored>(`flows/${name}/versions/${version}`);
  return (
    <li className="card survey-tile">
      <div className="row">
        <h2>
          <a href={hrefOf("surveys", name)}>{title}</a>
        </h2>
        {drafted && <span className="tag warn">Unpublished changes</span>}
      </div>
      <p className="aside">
        <code>{name}</code> · version {version}
        {data?.publishedAt && ` · ${data.publishedBy}, ${dateTime(data.publishedAt)}`}
      </p>
      {error ? (
        <p className="aside">{error.message}</p>
      ) : (
        <Outline questions={data?.document.questions ?? []} />
      )}
      <div className="row">
        <a className="button" href={hrefOf("surveys", name)}>
          <Icon name="form" />
          Edit
        </a>
        <CallLink name={name} />
        <AnswersButton name={name} />
      </div>
    </li>
  );
}

function DraftTile({ draft: { title, name, questions }, href }: { draft: Draft; href: string }): ReactNode {
  return (
    <li className="card survey-tile">
      <div className="row">
        <h2>
          <a href={href}>{title.trim() || name || "New survey"}</a>
        </h2>
        <span className="tag warn">Draft</span>
      </div>
      <p className="aside">Only in this browser, until it is published</p>
      <Outline questions={questions} />
      <div className="row">
        <a className="button" href={href}>
          <Icon name="form" />
          Go on with it
        </a>
      </div>
    </li>
  );
}

export function SurveyList(): ReactNode {
  const catalog = useCatalog();
  const drafted = useStore(drafts);
  const start = (
    <a className="button primary end" href={hrefOf("surveys", NEW)}>
      <Icon name="plus" />
      {drafted.has(NEW) ? "Finish the new survey" : "New survey"}
    </a>
  );
  return (
    <>
      <div className="page-head">
        <h1>Surveys</h1>
        {start}
      </div>
      <Loaded query={catalog} what="the surveys">
        {({ flows }) => {
          const surveys = flows.filter(({ kind }) => kind === "survey");
          const unpublished = [...drafted].filter(([name]) => surveys.every((it) => it.name !== name));
          return surveys.length + unpublished.length > 0 ? (
            <ul className="survey-tiles">
              {unpublished.map(([name, draft]) => (
                <DraftTile key={name} draft={draft} href={hrefOf("surveys", name)} />
              ))}
              {surveys.map((flow) => (
                <PublishedTile key={flow.name} flow={flow} drafted={drafted.has(flow.name)} />
              ))}
            </ul>
          ) : (
            <Empty icon="form" title="No survey is published yet">
              Choose New survey, write a few questions, and call it as soon as it is published. It takes no
              code and no restart.
            </Empty>
          );
        }}
      </Loaded>
    </>
  );
}
