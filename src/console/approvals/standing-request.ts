import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ApprovalRequest } from "../../api/approvals.ts";
import { ApiError, get } from "../app/api.ts";

/** Null when the run waits for nobody. */
export function useRequest(
  runId: string,
  { also, pollMs }: { also?: unknown; pollMs?: number },
): UseQueryResult<ApprovalRequest | null> {
  return useQuery({
    queryKey: ["approvals", runId, also],
    queryFn: ({ signal }) =>
      get<ApprovalRequest>(`approvals/${runId}`, { signal }).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 404) return null;
        throw error;
      }),
    refetchInterval: pollMs ?? false,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
