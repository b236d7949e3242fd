import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useCatalog } from "../app/queries.ts";
import type { Query, Route } from "../app/route.ts";
import { dateTime } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { STATUSES } from "./run-status.tsx";

const TYPING_MS = 250;

/** The start of a day where the reader is, `later` days on. */
function midnight(day: string | undefined, later = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  // A date field reports the years 2, 20 and 202 while 2026 is typed.
  return date.getFullYear() >= 1970 ? date.toISOString() : undefined;
}

/** The API's filters for those in the address. */
export function filtersOf({ q, flow, status, from, to, droppedIn, since }: Route["query"]): Query {
  const live = status === "live";
  return {
    q: q?.trim(),
    flow,
    live,
    status: !live && status,
    since: midnight(from) ?? (droppedIn && since),
    until: midnight(to, 1),
    droppedIn,
  };
}

export function RunFilters({
  query,
  change,
}: {
  query: Route["query"];
  change(query: Query): void;
}): ReactNode {
  const { q = "", flow = "", status = "", from = "", to = "", droppedIn, since } = query;
  const served = useCatalog().data?.flows.map(({ name }) => name) ?? [];
  const [typed, setTyped] = useState(q);
  const search = useEffectEvent((text: string) => text !== q && change({ q: text }));
  useEffect(() => setTyped(q), [q]);
  useEffect(() => {
    const timer = setTimeout(() => search(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <search className="run-filters">
      <label className="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search runs"
          placeholder="Run id, phone number, identity or state"
          maxLength={200}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </label>
      <select
        aria-label="Flow"
        value={flow}
        onChange={({ target }) => change({ flow: target.value, droppedIn: undefined })}
      >
        <option value="">All flows</option>
        {[...new Set([...served, flow])].filter(Boolean).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <select aria-label="Status" value={status} onChange={({ target }) => change({ status: target.value })}>
        <option value="">Any status</option>
        {Object.entries(STATUSES).map(([value, { name }]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
      <label className="day">
        From
        <input
          type="date"
          max="9998-12-31"
          value={from}
          onChange={({ target }) => change({ from: target.value })}
        />
      </label>
      <label className="day">
        To
        <input
          type="date"
          max="9998-12-31"
          value={to}
          onChange={({ target }) => change({ to: target.value })}
        />
      </label>
      {droppedIn && (
        <p className="row">
          Dropped out in <code>{droppedIn}</code>
          {!from && since && Date.parse(since) > 0 && `since ${dateTime(since)}`}
          <IconButton
            icon="cross"
            label="Remove this filter"
            onClick={() => change({ droppedIn: undefined })}
          />
        </p>
      )}
    </search>
  );
}
