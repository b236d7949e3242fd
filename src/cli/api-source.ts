import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Page } from "../store/run-search.ts";
import type { ListedRun, RunRecord, RunSource } from "../store/run-source.ts";
import type { Api } from "./server-api.ts";

export function apiSource(api: Api): RunSource {
  return {
    async list(filter, paging) {
      const given = Object.entries({ ...filter, ...paging }).filter(([, value]) => value !== undefined);
      const query = new URLSearchParams(
        given.map(([name, value]): [string, string] => [name, String(value)]),
      );
      const page = (await api(`/runs?${query}`)) as Page<ListedRun>;
      if (page.next !== undefined) return page;
      // It would have ignored every filter.
      throw new ConfigError(
        "The running server is of an earlier release. Set PORT=0 and DATABASE_URL to read its database directly.",
      );
    },
    record: (id) =>
      api(`/runs/${id}/record`).then(
        (record) => record as RunRecord,
        (error: unknown) =>
          messageOf(error) === "There is no such run." ? undefined : Promise.reject(error),
      ),
  };
}
