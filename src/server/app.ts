import { existsSync } from "node:fs";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import type { Carrier } from "../carriers/carrier.ts";
import { messageOf } from "../core/errors.ts";
import type { Log } from "../host/log.ts";
import { assetPath } from "../host/package-files.ts";
import type { Authenticated } from "./access.ts";

export const MAX_BODY_BYTES = 64 * 1024;

export interface AppOptions {
  carriers: Carrier[];
  api: Hono<Authenticated>;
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
      c.header("content-security-policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
      c.header("cache-control", "no-cache");
      return next();
    })
    .on("GET", ["/", "/static/*"], serveStatic({ root }));
}

export function createApp({ carriers, api, ready, log }: AppOptions): Hono {
  const app = new Hono();
  // bodyLimit copies a request that has no length, which the Node adapter's stand-in for a Request does not allow.
  app.use((c, next) => {
    const { method, headers } = c.req.raw;
    if (!headers.has("content-length") && c.req.raw.body)
      c.req.raw = new Request(c.req.url, { method, headers, body: c.req.raw.body, duplex: "half" });
    return next();
  });
  app.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => c.json({ error: `The body is over ${MAX_BODY_BYTES} bytes.` }, 413),
    }),
  );
  app.get("/healthz", (c) => c.json({ ok: true }));
  app.get("/readyz", (c) =>
    ready().then(
      () => c.json({ ok: true }),
      (error: unknown) => c.json({ ok: false, error: messageOf(error) }, 503),
    ),
  );
  for (const { name, routes } of carriers) app.route(`/${name}`, routes);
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
