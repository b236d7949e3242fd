import { Hono } from "hono";
import type { Calls } from "../call/calls.ts";
import type { BrowserCarrier } from "../carriers/browser/browser.ts";
import type { FlowInfo } from "../carriers/browser/protocol.ts";
import { type Authenticated, needs } from "./access.ts";

export function noRoom({ draining }: Calls): { error: string } {
  return {
    error: draining
      ? "This server is stopping, and takes no new calls."
      : "The server is at MAX_CALLS. Try again when a call has ended.",
  };
}

/** What the browser page needs to make a call. */
export function pageApiRoutes(
  flow: () => FlowInfo,
  browser: BrowserCarrier,
  calls: Calls,
): Hono<Authenticated> {
  return new Hono<Authenticated>()
    .get("/flow", (c) => c.json(flow()))
    .post("/browser-calls", needs("administer"), (c) =>
      calls.hasRoom ? c.json(browser.ticket(), 201) : c.json(noRoom(calls), 503),
    );
}
