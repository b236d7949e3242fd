import "./survey.css";
import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { go, hrefOf, type Route } from "../app/route.ts";
import { useStore } from "../app/store.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { drafts, keepDraft, NEW } from "./drafts.ts";
import { focusOn } from "./editing.ts";
import { Editor } from "./editor.tsx";
import { placeOf } from "./problem.ts";
import type { Publication } from "./publish.ts";
import { openedQuery } from "./published.ts";
import { SurveyList } from "./survey-list.tsx";

function PublishedEditor(props: ComponentProps<typeof Editor>): ReactNode {
  // A draft can outlast its survey, as when a database in memory is started again.
  const drafted = useStore(drafts).has(props.name);
  const back = (
    <a className="button" href={hrefOf("surveys")}>
      See all surveys
    </a>
  );
  return (
    <Loaded query={useQuery(openedQuery(props.name))} what="the survey">
      {(opened) =>
        opened || drafted ? (
          <Editor {...props} opened={opened ?? undefined} />
        ) : (
          <Empty icon="search" title={`No survey is published as ${props.name}`} level={1} action={back}>
            Choose one from the list, or start a new one there.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function SurveysPage({ route: { subject: name } }: { route: Route }): ReactNode {
  // It is held here because publishing under a new name opens another editor.
  const [publication, setPublication] = useState<Publication>();
  const [discards, setDiscards] = useState(0);
  if (publication && publication.name !== name) setPublication(undefined);
  if (!name) return <SurveyList />;

  const View = name === NEW ? Editor : PublishedEditor;
  return (
    <View
      key={`${name} ${discards}`}
      name={name}
      publication={publication}
      onPublished={(it) => {
        go(hrefOf("surveys", it.name), { replace: true });
        setPublication(it);
      }}
      onDiscard={() => {
        flushSync(() => {
          keepDraft(name, undefined);
          setPublication(undefined);
          setDiscards(discards + 1);
        });
        focusOn(placeOf("title"));
      }}
    />
  );
}
