import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import type { Wish } from "../../call/carrier.ts";
import { Recent } from "../../host/recent.ts";
import type { Carrier, CarrierServices } from "../carrier.ts";
import { Lines, REMEMBERED } from "../lines.ts";
import { acceptStream } from "../media-stream.ts";
import { StreamTokens } from "../stream-token.ts";
import { isOwnOrigin } from "./origin.ts";
import type { BrowserTicket } from "./protocol.ts";

export interface BrowserCarrier extends Carrier {
  ticket(wish?: Wish): BrowserTicket;
}

/** The page as a carrier: the same frames and the same bridge, with typed turns and a screen besides. */
export function browserCarrier(
  secret: string,
  publicUrl: string | undefined,
  services: CarrierServices,
): BrowserCarrier {
  const tokens = new StreamTokens("browser", secret, services.clock);
  // On another node a second use gets a socket, and no run: the database gives each call and each fork only one.
  const used = new Recent<string, true>(REMEMBERED);
  // Closing the socket is all that it takes to end a browser call.
  const lines = new Lines("browser", { endCall: async () => {}, screen: true }, services);
  const routes = new Hono().get("/stream", (c) => {
    const { call = "", wish = "", token = "" } = c.req.query();
    if (!isOwnOrigin(c.req.header("origin"), c.req.header("host"), publicUrl))
      return c.text("Only this server's own page may call.\n", 403);
    if (!tokens.opens(token, call, wish))
      return c.text("The stream token is missing, wrong or too old.\n", 403);
    if (used.has(call)) return c.text("The stream token has been used.\n", 403);
    used.set(call, true);
    const details = { carrier: "browser", callId: call, from: "", to: "" };
    const admission = { details, wish: JSON.parse(wish) as Wish, codec: "PCMU", serial: 0, mayReturn: false };
    return acceptStream(c, () => admission, lines, services);
  });
  return {
    name: "browser",
    routes,
    ticket(wished = {}) {
      const [call, wish] = [randomUUID(), JSON.stringify(wished)];
      const query = new URLSearchParams({ call, wish, token: tokens.issue(call, wish) });
      return { streamPath: `/browser/stream?${query}` };
    },
  };
}
