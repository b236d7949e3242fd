import { type ReactNode, useState } from "react";
import type { ApprovalRequest } from "../../api/approvals.ts";
import { useMay } from "../app/me.ts";
import { hrefOf } from "../app/route.ts";
import { Scroll } from "../ui/card.tsx";
import { exactText } from "../ui/exact-text.ts";
import { dateTime, duration } from "../ui/format.ts";
import { useNow } from "../ui/now.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { Field, Value } from "../ui/value.tsx";
import { Deciding } from "./deciding.tsx";
import { useRequest } from "./standing-request.ts";

const POLL_MS = 2_000;

export function OnHold(): ReactNode {
  return (
    <span className="tag warn">
      <span className="pulse" />
      Caller on hold
    </span>
  );
}

function Shown({ request, standing }: { request: ApprovalRequest; standing: boolean }): ReactNode {
  const { runId, flow, title, details, since, deadline, onHold, digest, effects, permission } = request;
  const left = Date.parse(deadline ?? "") - useNow();
  const run = `${flow} ${runId.slice(0, 8)}`;
  return (
    <>
      <div className="row">
        <h2>{exactText(title)}</h2>
        {standing && onHold && <OnHold />}
      </div>
      {request.forkedFrom && (
        <p className="notice warn">
          This is a fork.{" "}
          {effects === "off" ? "Its effects are off, so nothing will come of it." : "Its effects are real."}
        </p>
      )}
      {Object.keys(details).length > 0 && (
        <dl className="fields request-details">
          {Object.entries(details).map(([name, value]) => (
            <Field key={name} name={exactText(name)}>
              <Value value={value} />
            </Field>
          ))}
        </dl>
      )}
      <dl className="fields">
        <Field name="Run">{useMay("view") ? <a href={hrefOf("runs", runId)}>{run}</a> : run}</Field>
        <Field name="Asked">{dateTime(since)}</Field>
        {deadline && (
          <Field name="Expires">
            {dateTime(deadline)}
            {standing && left > 0 && `, in ${duration(left, { rough: true })}`}
          </Field>
        )}
        <Field name="Needs">{permission}</Field>
        <Field name="Digest">
          <code title={digest}>{digest.slice(0, 12)}</code>{" "}
          <span className="quiet">Your decision holds only for what is shown here.</span>
        </Field>
      </dl>
    </>
  );
}

/** What was first shown stays on the screen. A request that takes its place is shown only when that is asked for. */
export function OpenRequest({ runId, nextId }: { runId: string; nextId: string | undefined }): ReactNode {
  const query = useRequest(runId, { pollMs: POLL_MS });
  const [first, show] = useState<ApprovalRequest>();
  // Here, so that it is not lost when the request changes while it is being written.
  const [note, setNote] = useState("");
  const now = query.data;
  if (now && !first) show(now);
  const standing = now && now.digest === first?.digest;
  const onward = nextId && (
    <a className="button" href={hrefOf("approvals", nextId)}>
      Next request
    </a>
  );
  return (
    <section className="card request" aria-label="The request">
      <Loaded query={query} what="the request">
        {() =>
          !first ? (
            <Empty icon="check" title="This run is not waiting for an operator" action={onward}>
              Its request has been decided, or has run out of time.
            </Empty>
          ) : (
            <Scroll label="What is to be decided" className="card-body">
              <Shown request={standing ? now : first} standing={Boolean(standing)} />
              <Deciding
                key={first.digest}
                note={note}
                setNote={setNote}
                request={first}
                standing={Boolean(standing)}
                replaced={Boolean(now && !standing)}
              >
                {onward}
                {now && !standing && (
                  <button type="button" onClick={() => show(now)}>
                    Show this run's new request
                  </button>
                )}
              </Deciding>
            </Scroll>
          )
        }
      </Loaded>
    </section>
  );
}
