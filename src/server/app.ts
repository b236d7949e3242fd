import { existsSync } from "node:fs";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { except } from "hono/combine";
import { HTTPException } from "hono/http-exception";
import type { Carrier } from "../carriers/carrier.ts";
import { messageOf } from "../core/errors.ts";
import type { Log } from "../host/log.ts";
import { assetPath } from "../host/package-files.ts";
import type { Authenticated } from "./access.ts";
import { limitBody } from "./request-body.ts";

export const MAX_BODY_BYTES = 64 * 1024;

/** A recording is fetched with the token, and so is played from a blob. */
const PAGE_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "media-src 'self' blob:",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

export interface AppOptions {
  carriers: Carrier[];
  api: Hono<Authenticated>;
  metrics: Hono;
  /** Rejects with the reason why no call can be taken. */
  ready(): Promise<void>;
  log: Log;
}

function pageRoutes(): Hono {
  const root = assetPath("console");
  if (!existsSync(root))
    return new Hono().get("/", (c) => c.text("The page is not built. Run scripts/build.\n", 503));
  return new Hono()
    .get("/", (c, next) => {
      c.header("content-security-policy", PAGE_POLICY);
      c.header("cache-control", "no-cache");
      return next();
    })
    .get("/static/*", async (c, next) => {
      await next();
      // Each file's name has a hash of its content. One that is missing may come with the next deploy.
      if (c.res.ok) c.header("cache-control", "public, max-age=31536000, immutable");
    })
    .on("GET", ["/", "/static/*"], serveStatic({ root }));
}

export function createApp({ carriers, api, metrics, ready, log }: AppOptions): Hono {
  const app = new Hono();
  app.use(async (c, next) => {
    await next();
    c.res.headers.set("x-content-type-options", "nosniff");
    c.res.headers.set("referrer-policy", "no-referrer");
  });
  // bodyLimit copies a request that has no length, which the Node adapter's stand-in for a Request does not allow.
  app.use((c, next) => {
    const { method, headers } = c.req.raw;
    if (!headers.has("content-length") && c.req.raw.body)
      c.req.raw = new Request(c.req.url, { method, headers, body: c.req.raw.body, duplex: "half" });
    return next();
  });
  // A definition may be longer. Its route has a limit of its own, and reads nothing before it knows who is asking.
  app.use(except("/api/flows", limitBody(MAX_BODY_BYTES)));
  app.get("/healthz", (c) => c.json({ ok: true }));
  app.get("/readyz", (c) =>
    ready().then(
      () => c.json({ ok: true }),
      (error: unknown) => c.json({ ok: false, error: messageOf(error) }, 503),
    ),
  );
  for (const { name, routes } of carriers) app.route(`/${name}`, routes);
  app.route("/metrics", metrics);
  app.route("/api", api);
  app.route("/", pageRoutes());
  app.notFound((c) => c.json({ error: "There is no such route." }, 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    log.error({ path: c.req.path, error: messageOf(error) }, "A request failed.");
    return c.json({ error: "The request failed. The server's log has the cause." }, 500);
  });
  return app;
}
