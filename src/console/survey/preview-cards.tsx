import { type ReactNode, useMemo } from "react";
import { Statechart } from "../chart/statechart.tsx";
import { Card } from "../ui/card.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty, Failed } from "../ui/states.tsx";
import { CopyButton, download } from "../ui/take-away.tsx";
import { Definition } from "./definition.tsx";
import type { Id } from "./draft.ts";
import type { Preview } from "./use-preview.ts";

function Freshness({ preview: { good, problems, error, retry } }: { preview: Preview }): ReactNode {
  if (!good) return null;
  if (error)
    return (
      <div className="row" role="alert">
        <span className="notice warn">Out of date. {error.message}</span>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </div>
    );
  return problems.length > 0 ? (
    <span className="tag warn">Last complete draft</span>
  ) : (
    <span className="tag good">Follows your edits</span>
  );
}

/** `entered` is the question that is being edited. */
export function PreviewCards({ preview, entered }: { preview: Preview; entered: Id | undefined }): ReactNode {
  const { good, behind, error, retry } = preview;
  const at = good?.draft.questions.findIndex(({ id }) => id === entered) ?? -1;
  const marks = useMemo(() => (at < 0 ? {} : { state: `q${at + 1}` }), [at]);
  const takeAway = good && (
    <div className="row">
      <CopyButton text={good.preview.yaml} />
      <button type="button" onClick={() => download(`${good.draft.name}.yaml`, good.preview.yaml)}>
        <Icon name="download" />
        Download
      </button>
    </div>
  );
  return (
    <div className="survey-previews" aria-busy={behind}>
      <Card title="Chart" aside={<Freshness preview={preview} />}>
        {good ? (
          <Statechart chart={good.preview.chart} marks={marks} />
        ) : error ? (
          <Failed what="the chart" error={error} retry={retry} />
        ) : (
          <Empty icon="machine" title="No chart yet">
            Give the survey a name, and fill in each question. The chart then follows your edits.
          </Empty>
        )}
      </Card>
      <Card
        title={good && (error || preview.problems.length > 0) ? "Last complete definition" : "Definition"}
        aside={takeAway}
      >
        {good ? (
          <Definition yaml={good.preview.yaml} />
        ) : (
          <Empty icon="form" title="No definition yet">
            It comes with the chart, as a YAML file that you can keep with your code.
          </Empty>
        )}
      </Card>
    </div>
  );
}
