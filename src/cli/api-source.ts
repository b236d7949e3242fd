import type { RunPage } from "../api/runs.ts";
import { messageOf } from "../core/errors.ts";
import { ConfigError } from "../host/config-error.ts";
import type { DefinitionSource, StoredVersion } from "../store/definition-source.ts";
import type { RunRecord, RunSource } from "../store/run-source.ts";
import { type Api, ApiError } from "./server-api.ts";

export type Source = RunSource & DefinitionSource;

function queryOf(fields: object): URLSearchParams {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
}

export function unlessMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}

export function apiSource(api: Api): Source {
  return {
    versions: (name, after) =>
      api(`/flows?${queryOf({ name, after })}`) as ReturnType<DefinitionSource["versions"]>,
    version: (name, version) =>
      (api(`/flows/${encodeURIComponent(name)}/versions/${version}`) as Promise<StoredVersion>).catch(
        unlessMissing,
      ),
    async list(filter, paging) {
      const page = (await api(`/runs?${queryOf({ ...filter, ...paging })}`)) as RunPage;
      // A command prints the same whether it asks a server, a database or a file.
      if (page.next !== undefined) return { ...page, runs: page.runs.map(({ live: _, ...run }) => run) };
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
