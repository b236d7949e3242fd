import { Hono, type MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import { sameSecret } from "../../host/same-secret.ts";
import { DatabaseAwayError } from "../../store/database.ts";
import { authenticate, bearerOf, needs } from "../access.ts";
import type { Settings } from "../settings.ts";
import { type Node, nodeGauges } from "./node-metrics.ts";
import type { Series } from "./series.ts";

const HOW_TO_SCRAPE =
  "Send a bearer token: METRICS_TOKEN, ADMIN_TOKEN, or that of an operator who may view. Set METRICS_TOKEN, " +
  "and give it to Prometheus as authorization.credentials. With no ADMIN_TOKEN set, the token in the link " +
  "that the server printed works too.";

/** METRICS_TOKEN opens this route alone, so a scraper's configuration gives away no transcript. */
export function metricsRoute(series: Series, node: Node, settings: Settings, adminToken: string): Hono {
  const { registry } = series;
  const { metricsToken } = settings;
  const refresh = nodeGauges(series, node);
  const asViewer = every(authenticate(adminToken, node.runtime.services.db), needs("view"));
  const admit: MiddlewareHandler = async (c, next) => {
    const token = bearerOf(c);
    if (metricsToken && sameSecret(token, metricsToken)) return next();
    if (token) return asViewer(c, next);
    return c.json({ error: HOW_TO_SCRAPE }, 401, { "www-authenticate": "Bearer" });
  };
  return new Hono()
    .get("/", admit, async (c) => {
      await refresh();
      const headers = { "content-type": registry.contentType, "cache-control": "no-store" };
      return c.body(await registry.metrics(), 200, headers);
    })
    .onError((error, c) => {
      if (!(error instanceof DatabaseAwayError)) throw error;
      return c.json({ error: "The database does not answer. METRICS_TOKEN works without it." }, 503);
    });
}
