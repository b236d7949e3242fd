import "./list.css";
import "./run.css";
import type { ReactNode } from "react";
import type { Route } from "../app/route.ts";
import { RunList } from "./run-list.tsx";
import { RunView } from "./run-view.tsx";

export function RunsPage({ route: { subject, query } }: { route: Route }): ReactNode {
  if (!subject) return <RunList query={query} />;
  return <RunView key={subject} id={subject} linkedStep={Number(query.step) || undefined} />;
}
