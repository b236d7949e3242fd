import type { Context, MiddlewareHandler } from "hono";
import type { Me } from "../api/people.ts";
import type { Queryable } from "../core/definition.ts";
import { sameSecret } from "../host/same-secret.ts";
import { OperatorStore } from "../store/operator-store.ts";

/** Who has made a request. */
export interface Principal {
  /** What the journal calls them. */
  name: string;
  permissions: readonly string[];
}

export interface Authenticated {
  Variables: { principal: Principal };
}

export const ADMIN: Principal = { name: "admin", permissions: ["view", "administer"] };

export function bearerOf(c: Context): string {
  return /^Bearer +(.*)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";
}

/** Being on loopback grants nothing: through a tunnel to a carrier, every request looks local. */
export function authenticate(adminToken: string, db: Queryable): MiddlewareHandler<Authenticated> {
  const operators = new OperatorStore(db);
  return async (c, next) => {
    const token = bearerOf(c);
    // ADMIN_TOKEN needs no database. An operator is looked up each time, so a removal holds at once on every node.
    const principal = sameSecret(token, adminToken) ? ADMIN : await operators.withToken(token);
    if (!principal) {
      const error = "Send ADMIN_TOKEN, or an operator's token, as a bearer token.";
      return c.json({ error }, 401, { "www-authenticate": "Bearer" });
    }
    c.set("principal", principal);
    c.header("cache-control", "no-store");
    return next();
  };
}

export function me(c: Context<Authenticated>): Response {
  const principal = c.get("principal");
  const { name, permissions } = principal;
  return c.json({ name, permissions: [...permissions], operator: principal !== ADMIN } satisfies Me);
}

export function lacks({ name }: Principal, permission: string): { error: string } {
  return { error: `${name} lacks the permission "${permission}".` };
}

export function needs(permission: "view" | "administer"): MiddlewareHandler<Authenticated> {
  return async (c, next) => {
    const principal = c.get("principal");
    return principal.permissions.includes(permission) ? next() : c.json(lacks(principal, permission), 403);
  };
}
