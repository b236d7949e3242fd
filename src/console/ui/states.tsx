import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Icon, type IconName } from "./icon.tsx";

interface EmptyProps {
  icon: IconName;
  title: string;
  /** 1 where it stands for the whole page. */
  level?: 1;
  /** What to do about it. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon, title, level, children, action }: EmptyProps): ReactNode {
  const Title = level ? "h1" : "strong";
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon name={icon} />
      </span>
      <Title>{title}</Title>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <div className="empty loading" role="status">
      <span className="spinner" />
      <p>Loading {what}…</p>
    </div>
  );
}

export function Failed({ what, error, retry }: { what: string; error: Error; retry(): void }): ReactNode {
  const again = (
    <button type="button" onClick={retry}>
      Try again
    </button>
  );
  return (
    <div className="failed" role="alert">
      <Empty icon="warning" title={`Could not load ${what}`} action={again}>
        {error.message}
      </Empty>
    </div>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  /** Follows "Loading" and "Could not load". */
  what: string;
  children(data: T): ReactNode;
}

/** What has loaded once stays in view while the server is away, and is marked as out of date. */
export function Loaded<T>({ query, what, children }: LoadedProps<T>): ReactNode {
  const { data, error } = query;
  if (data === undefined)
    return error ? (
      <Failed what={what} error={error} retry={() => void query.refetch()} />
    ) : (
      <Loading what={what} />
    );
  return (
    <>
      {error && (
        <p className="notice warn stale" role="alert">
          This may be out of date. {error.message}
        </p>
      )}
      {children(data)}
    </>
  );
}
