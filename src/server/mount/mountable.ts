import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { basePath } from "hono/route";
import type { Log } from "../../host/log.ts";
import type { SharedSockets } from "./shared-sockets.ts";

interface Mounting {
  sockets: SharedSockets;
  publicUrl: string | undefined;
  isClosed(): boolean;
  log: Log;
}

const NO_UPGRADE =
  "A call's WebSocket could not be opened. Give serve() `websocket: ringfence.websocket()`, from the same copy of @hono/node-server as Ringfence uses.";

/** Middleware is registered for every method, and so is told from a route. */
function hasRoute(app: Hono, method: string, path: string): boolean {
  const [matches] = app.router.match(method === "HEAD" ? "GET" : method, path);
  return matches.some(([[, route]]) => route.method !== "ALL");
}

async function requestAt(url: URL, { req }: Context): Promise<Request> {
  const { method, headers, signal } = req.raw;
  if (method === "GET" || method === "HEAD") return new Request(url, { method, headers, signal });
  // The host's middleware may have read the body, and Hono has then kept it.
  const body = req.raw.bodyUsed ? await req.arrayBuffer() : req.raw.body;
  return new Request(url, { method, headers, signal, body, duplex: "half" });
}

/**
 * Hands `app` the requests that it has a route for, with the prefix taken off, and leaves the rest to the host.
 * Routed directly, its middleware would apply to the host's own routes.
 */
export function mountable(app: Hono, { sockets, publicUrl, isClosed, log }: Mounting): Hono {
  let prefixChecked = false;
  return new Hono().use(async (c, next) => {
    const url = new URL(c.req.url);
    const segments = url.pathname.split("/").slice(1);
    const prefix = segments.splice(0, basePath(c).split("/").filter(Boolean).length);
    url.pathname = `/${segments.join("/")}`;
    if (!hasRoute(app, c.req.method, url.pathname)) return next();
    // The console's addresses are relative to its own.
    if (segments.length === 0) return c.redirect(`./${prefix.at(-1)}/${url.search}`);
    if (isClosed()) return c.json({ ok: false, error: "The server has stopped." }, 503);

    const mountedAt = prefix.map((segment) => `/${segment}`).join("");
    if (!prefixChecked && publicUrl && !publicUrl.endsWith(mountedAt))
      log.warn({ mountedAt }, "PUBLIC_URL does not end in the path that Ringfence is mounted at.");
    prefixChecked = true;

    const { incoming } = Object(c.env) as Partial<HttpBindings>;
    const upgrade = c.req.header("upgrade")?.toLowerCase() === "websocket";
    const response = await app.fetch(await requestAt(url, c), c.env);
    if (response.status === 404 && segments[0] === "static") return next();
    if (upgrade && incoming) sockets.claim(incoming);
    if (upgrade && response.status === 500) log.error({}, NO_UPGRADE);
    return response;
  });
}
