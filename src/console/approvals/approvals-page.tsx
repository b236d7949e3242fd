import "./approvals.css";
import { type ReactNode, useEffect } from "react";
import type { ApprovalRequest } from "../../api/approvals.ts";
import { go, hrefOf, type Route } from "../app/route.ts";
import { Scroll } from "../ui/card.tsx";
import { exactText } from "../ui/exact-text.ts";
import { count, duration } from "../ui/format.ts";
import { useNow } from "../ui/now.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { useInbox } from "./inbox.ts";
import { OnHold, OpenRequest } from "./open-request.tsx";

function Item({ request, open, now }: { request: ApprovalRequest; open: boolean; now: number }): ReactNode {
  const { runId, title, flow, since, onHold } = request;
  return (
    <li>
      <a href={hrefOf("approvals", runId)} aria-current={open || undefined}>
        <strong>{exactText(title)}</strong>
        <span className="row aside">
          {flow} · waiting {duration(Math.max(1_000, now - Date.parse(since)), { rough: true })}
          {onHold && <OnHold />}
        </span>
      </a>
    </li>
  );
}

export function ApprovalsPage({ route: { subject } }: { route: Route }): ReactNode {
  const inbox = useInbox();
  const now = useNow();
  const { approvals = [], next } = inbox.data ?? {};
  // The open request is named in the address, so that it cannot give way to another while it is being read.
  const first = subject ? undefined : approvals[0]?.runId;
  useEffect(() => {
    if (first) go(hrefOf("approvals", first), { replace: true });
  }, [first]);

  return (
    <>
      <div className="page-head approvals-head">
        <h1>Approvals</h1>
        <p className="quiet" role="status">
          {inbox.data && `${count(approvals.length)}${next ? " or more" : ""} waiting, oldest first`}
        </p>
      </div>
      <Loaded query={inbox} what="the approvals">
        {() =>
          !subject ? (
            <div className="card approvals-none">
              <Empty icon="inbox" title="Nothing is waiting for you">
                When a flow needs a person's word, its request appears here. To see one, call the refund flow
                about order 2345.
              </Empty>
            </div>
          ) : (
            <div className="approvals">
              <nav className="card inbox" aria-label="Waiting requests">
                {approvals.length === 0 ? (
                  <Empty icon="check" title="Nothing else is waiting" />
                ) : (
                  <Scroll label="Requests">
                    <ul>
                      {approvals.map((it) => (
                        <Item key={it.runId} request={it} open={it.runId === subject} now={now} />
                      ))}
                    </ul>
                  </Scroll>
                )}
              </nav>
              <OpenRequest
                key={subject}
                runId={subject}
                nextId={approvals.find((it) => it.runId !== subject)?.runId}
              />
            </div>
          )
        }
      </Loaded>
    </>
  );
}

export function ApprovalsBadge(): ReactNode {
  const { approvals = [], next } = useInbox().data ?? {};
  if (approvals.length === 0) return null;
  return (
    <span className="tag warn">
      {approvals.length}
      {next && "+"}
      <span className="unseen"> waiting</span>
    </span>
  );
}
