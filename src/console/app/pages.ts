import type { ComponentType } from "react";
import { ApprovalsBadge, ApprovalsPage } from "../approvals/approvals-page.tsx";
import { CallBadge, CallPage } from "../call/call-page.tsx";
import { InsightPage } from "../insight/insight-page.tsx";
import { RunsPage } from "../runs/runs-page.tsx";
import { SurveysPage } from "../survey/surveys-page.tsx";
import type { IconName } from "../ui/icon.tsx";
import type { Route } from "./route.ts";

export interface Page {
  path: string;
  title: string;
  icon: IconName;
  /** Any one of these opens it. With none, every token does. */
  needs: string[];
  View: ComponentType<{ route: Route }>;
  /** Shown on its link. */
  Badge?: ComponentType;
}

/** A token starts on the first that it opens. */
export const PAGES: Page[] = [
  {
    path: "call",
    title: "Call",
    icon: "phone",
    needs: ["administer", "view"],
    View: CallPage,
    Badge: CallBadge,
  },
  { path: "runs", title: "Runs", icon: "list", needs: ["view"], View: RunsPage },
  {
    path: "approvals",
    title: "Approvals",
    icon: "inbox",
    needs: [],
    View: ApprovalsPage,
    Badge: ApprovalsBadge,
  },
  { path: "insight", title: "Insight", icon: "bars", needs: ["view"], View: InsightPage },
  { path: "surveys", title: "Surveys", icon: "form", needs: ["view"], View: SurveysPage },
];

export function opens({ needs }: Page, permissions: string[]): boolean {
  return needs.length === 0 || needs.some((it) => permissions.includes(it));
}
