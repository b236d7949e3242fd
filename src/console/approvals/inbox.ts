import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ApprovalPage } from "../../api/approvals.ts";
import { get } from "../app/api.ts";
import { searchOf } from "../app/route.ts";

const POLL_MS = 2_000;
const PAGE = 200;
/** A page can be short, or empty, when the requests on it need another permission. */
const MAX_PAGES = 5;

/** The oldest requests that this token may see. `next` is set if there may be more. */
export function useInbox(): UseQueryResult<ApprovalPage> {
  return useQuery({
    queryKey: ["approvals"],
    refetchInterval: POLL_MS,
    async queryFn({ signal }) {
      const inbox: ApprovalPage = { approvals: [], next: null };
      for (let pages = 0; pages < MAX_PAGES; pages++) {
        const page = await get<ApprovalPage>(`approvals${searchOf({ limit: PAGE, after: inbox.next })}`, {
          signal,
        });
        inbox.approvals.push(...page.approvals);
        inbox.next = page.next;
        if (!page.next || inbox.approvals.length >= PAGE) break;
      }
      return inbox;
    },
  });
}
