import { keep } from "../strict/bounded.ts";
import { type HttpRequest, listen, sendJson } from "../strict/loopback-server.ts";
import type { Exchange } from "./exchange.ts";
import type { Leg } from "./leg.ts";
import type { Legs } from "./legs.ts";
import { Route } from "./route.ts";
import type { CarrierRequest, DialOptions, SimulatedCarrier } from "./types.ts";

export interface RestReply {
  status: number;
  body: unknown;
  /** Set when the request was the client's mistake, rather than a race that it could not avoid. */
  violation?: string;
}

export interface Vendor<L extends Leg> {
  name: SimulatedCarrier["name"];
  legs: Legs<L>;
  settings(origin: string): Record<string, string>;
  leg(options: DialOptions): L;
  parse(text: string): Record<string, unknown>;
  serve(request: HttpRequest): RestReply;
}

export async function startCarrier<L extends Leg>(
  exchange: Exchange,
  vendor: Vendor<L>,
): Promise<SimulatedCarrier> {
  const { watch } = exchange;
  const { legs } = vendor;
  const requests: CarrierRequest[] = [];

  const server = await listen(watch, (request, response) => {
    const { method, path, text } = request;
    const { status, body, violation } = vendor.serve(request);
    keep(requests, { method, path, body: vendor.parse(text), status });
    sendJson(response, status, body);
    if (violation) watch.violation(`${method} ${path}: ${violation}`);
  });

  const newLeg = (options: DialOptions): L => {
    if (exchange.shutdown.signal.aborted) throw new Error("This carrier has been closed.");
    return legs.add(vendor.leg(options));
  };

  return {
    name: vendor.name,
    settings: vendor.settings(server.origin),
    violations: watch.violations,
    requests,
    dial: async (options) => newLeg(options).dial(),
    ring: async (options) => newLeg(options).ringIn(),
    offer: async (options) => newLeg(options).offer(),
    postWebhook: async (options, forgery) => newLeg(options).postWebhook(forgery),
    connectTo(options) {
      // An address off loopback must fail here, not inside the server's request.
      new Route(options);
      exchange.address = options;
    },
    ringing: () => exchange.nextRing(),
    until: (predicate, what) => watch.until(predicate, what),
    async close() {
      const calls = legs.all;
      const ending = calls.map((leg) => leg.end("caller", "the carrier was closed"));
      exchange.shutdown.abort();
      await Promise.all([...ending, ...calls.map(({ call }) => call.stream?.closed()), server.close()]);
      watch.close();
    },
  };
}
