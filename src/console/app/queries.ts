import { QueryClient, type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Catalog } from "../../api/catalog.ts";
import { get } from "./api.ts";
import { credentials } from "./token.ts";

const CATALOG_POLL_MS = 1_500;

// "always": the server is often on this machine, which needs no network.
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

// What one token could see must not be shown to the next.
credentials.subscribe(() => queries.clear());

/** Reads `/api/PATH`. `also` tells apart two answers of one path. */
export function useApi<T>(
  path: string,
  { also, ...options }: Omit<UseQueryOptions<T>, "queryKey" | "queryFn"> & { also?: unknown } = {},
): UseQueryResult<T> {
  return useQuery({ queryKey: [path, also], queryFn: ({ signal }) => get<T>(path, { signal }), ...options });
}

/** `watching`: it follows reloads and new versions. */
export function useCatalog({ watching = false } = {}): UseQueryResult<Catalog> {
  return useApi<Catalog>("catalog", { refetchInterval: watching && CATALOG_POLL_MS });
}
