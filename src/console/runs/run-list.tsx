import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { RunPage } from "../../api/runs.ts";
import { useApi } from "../app/queries.ts";
import { go, hrefOf, type Query, type Route, searchOf } from "../app/route.ts";
import { Scroll } from "../ui/card.tsx";
import { exactText } from "../ui/exact-text.ts";
import { between, count, dateTime, duration } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { StateName } from "../ui/state-name.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { filtersOf, RunFilters } from "./run-filters.tsx";
import { callerOf, Status } from "./run-status.tsx";

const PAGE = 50;
const POLL_MS = 2_000;

/** For each page that has been turned to, the one before it. The API pages in one direction. */
const newer = new Map<string, string | undefined>();

function Rows({ runs }: Pick<RunPage, "runs">): ReactNode {
  return (
    <table className="run-table">
      <thead>
        <tr>
          <th>Run</th>
          <th>Status</th>
          <th>Flow</th>
          <th>State</th>
          <th>Call</th>
          <th>Started</th>
          <th className="number">Length</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <th scope="row">
              <a href={hrefOf("runs", run.id)}>
                <code>{run.id.slice(0, 8)}</code>
              </a>
            </th>
            <td>
              <Status run={run} />
            </td>
            <td>
              {run.flow} <span className="aside">v{run.flowVersion}</span>
            </td>
            <td>
              <StateName state={run.state} />
            </td>
            <td>{exactText(callerOf(run))}</td>
            <td className="quiet">{dateTime(run.startedAt)}</td>
            <td className="number quiet">{duration(between(run.startedAt, run.updatedAt))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function NoRuns({ filtered }: { filtered: boolean }): ReactNode {
  const action = (
    <a className="button" href={hrefOf(filtered ? "runs" : "call")}>
      {filtered ? "Show all runs" : "Place a call"}
    </a>
  );
  return filtered ? (
    <Empty icon="search" title="No run matches" action={action}>
      Search by the start of a run's id, or by a whole phone number, identity or state name.
    </Empty>
  ) : (
    <Empty icon="list" title="No runs yet" action={action}>
      Every call is stored as a run, and appears here while it is still going.
    </Empty>
  );
}

export function RunList({ query }: Pick<Route, "query">): ReactNode {
  const { before, ...chosen } = query;
  const filters = filtersOf(chosen);
  const page = useApi<RunPage>(`runs${searchOf({ ...filters, before, limit: PAGE })}`, {
    placeholderData: keepPreviousData,
    // That filter reads journals, as insight does.
    refetchInterval: !filters.droppedIn && POLL_MS,
    refetchOnWindowFocus: !filters.droppedIn,
  });
  const { runs = [], next } = page.data ?? {};
  const older = page.isPlaceholderData ? null : next;
  const turnTo = (cursor: string | undefined): void =>
    go(hrefOf("runs", undefined, { ...chosen, before: cursor }));

  function change(more: Query): void {
    newer.clear();
    go(hrefOf("runs", undefined, { ...chosen, ...more }), { replace: true });
  }

  return (
    <>
      <div className="page-head">
        <h1>Runs</h1>
        <RunFilters query={chosen} change={change} />
      </div>
      <div className="card run-list" aria-busy={page.isPlaceholderData}>
        <Loaded query={page} what="the runs">
          {() =>
            runs.length === 0 ? (
              <NoRuns filtered={searchOf({ ...filters, before }) !== ""} />
            ) : (
              <Scroll key={before} label="Runs, newest first">
                <Rows runs={runs} />
              </Scroll>
            )
          }
        </Loaded>
        {runs.length > 0 && (
          <nav className="pager" aria-label="Pages of runs">
            <p className="aside" role="status">
              {count(runs.length, "run")}
              {(before || next) && " on this page"}, newest first
            </p>
            <button type="button" aria-disabled={!before} onClick={() => before && turnTo(newer.get(before))}>
              <Icon name="left" />
              Newer
            </button>
            <button
              type="button"
              aria-disabled={!older}
              onClick={() => {
                if (!older) return;
                newer.set(older, before);
                turnTo(older);
              }}
            >
              Older
              <Icon name="right" />
            </button>
          </nav>
        )}
      </div>
    </>
  );
}
