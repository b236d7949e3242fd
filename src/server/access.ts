import type { MiddlewareHandler } from "hono";
import { sameSecret } from "../host/same-secret.ts";

/** Who has made a request. */
export interface Principal {
  /** What the journal calls them. */
  name: string;
  permissions: readonly string[];
}

export interface Authenticated {
  Variables: { principal: Principal };
}

const ADMIN: Principal = { name: "admin", permissions: ["view", "administer"] };

/** Being on loopback grants nothing: through a tunnel to a carrier, every request looks local. */
export function authenticate(adminToken: string): MiddlewareHandler<Authenticated> {
  return async (c, next) => {
    const [, token = ""] = /^Bearer +(.*)$/i.exec(c.req.header("authorization") ?? "") ?? [];
    if (!sameSecret(token, adminToken))
      return c.json({ error: "Send ADMIN_TOKEN as a bearer token." }, 401, { "www-authenticate": "Bearer" });
    c.set("principal", ADMIN);
    c.header("cache-control", "no-store");
    return next();
  };
}

export function needs(permission: "view" | "administer"): MiddlewareHandler<Authenticated> {
  return async (c, next) => {
    const { name, permissions } = c.get("principal");
    if (permissions.includes(permission)) return next();
    return c.json({ error: `${name} lacks the permission "${permission}".` }, 403);
  };
}
