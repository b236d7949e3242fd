import { PostgresCluster } from "../../scripts/postgres-cluster.ts";

/** Vitest's global set-up: one real Postgres server on loopback for the whole run. */
export default async function startPostgres(project) {
  const cluster = await PostgresCluster.create({ fsync: false });
  project.provide("postgresUrl", cluster.url);
  return () => cluster.close();
}
