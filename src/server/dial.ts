import { Hono } from "hono";
import { z } from "zod";
import type { Calls } from "../call/calls.ts";
import type { Directory } from "../call/directory.ts";
import { type Order, OrderNotStoredError } from "../call/outbound.ts";
import type { Carrier } from "../carriers/carrier.ts";
import { USUAL_RING_MS } from "../core/call-control.ts";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { JsonObject } from "../core/json.ts";
import { takesNoCalls } from "../core/no-call.ts";
import { readPhoneNumber } from "../core/phone-number.ts";
import { begin } from "../core/step.ts";
import { parseParams } from "../core/values/params.ts";
import { listOf } from "../core/words.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Log } from "../host/log.ts";
import { type Authenticated, needs } from "./access.ts";
import { noRoom } from "./page-api.ts";
import { bodyOf, problemsIn } from "./request-body.ts";
import type { Settings } from "./settings.ts";

export interface DialOptions {
  directory: Directory;
  /** Also those that no phone reaches. */
  flows(): readonly Flow[];
  carriers: Carrier[];
  settings: Settings;
  calls: Calls;
  log: Log;
}

const NUMBER = "must be a phone number with + and its country code, such as +15555550100";
const RING = "must be a whole number from 5 to 600";

const phoneNumber = z.string(NUMBER).transform(readPhoneNumber).pipe(z.string(NUMBER));

export const dialBody = bodyOf('{"to":"+15555550142"}', {
  to: phoneNumber,
  from: phoneNumber.optional(),
  flow: z.string("must be a flow's name").optional(),
  carrier: z.enum(["twilio", "telnyx"], "must be twilio or telnyx").optional(),
  input: z.record(z.string(), z.unknown(), "must be an object of the flow's inputs").default({}),
  ringSeconds: z
    .int(RING)
    .min(5, RING)
    .max(600, RING)
    .default(USUAL_RING_MS / 1000),
  detectVoicemail: z.boolean("must be true or false").default(true),
});

export type DialRequest = z.input<typeof dialBody>;

/** The one that is named, or else the only one. */
function pick<T extends { name: string }>(field: string, all: readonly T[], name: string | undefined): T {
  const found = name === undefined && all.length === 1 ? all[0] : all.find((it) => it.name === name);
  if (found) return found;
  throw new ConfigError(`${field} must be one that this server has: ${all.map((it) => it.name).join(", ")}.`);
}

function inputFor({ name, inputs }: Flow, given: Record<string, unknown>): JsonObject {
  const parsed = parseParams(inputs, given);
  if (parsed.ok) return parsed.value as JsonObject;
  // The hints about names are worded for a caller, or for a model.
  const [names, givenNames] = [Object.keys(inputs), Object.keys(given)];
  const unknown = givenNames.filter((it) => !names.includes(it));
  const missing = names.filter((it) => !givenNames.includes(it));
  let problem = parsed.hint;
  if (missing.length > 0) problem = `It lacks ${listOf(missing, "and")}.`;
  if (unknown.length > 0) problem = `It cannot have ${listOf(unknown, "or")}.`;
  throw new ConfigError(
    `The input does not fit ${name}, which takes ${listOf(names, "and") || "none"}. ${problem}`,
  );
}

/** Throws a `ConfigError` that says what to change. Everything is checked before any phone rings. */
export function orderOf(given: unknown, { directory, flows, carriers, settings }: DialOptions): Order {
  const { data, error } = dialBody.safeParse(given);
  if (!data) throw new ConfigError(problemsIn(error).error);
  const meant = flows().find(({ name }) => (data.flow ? name === data.flow : directory.flows.length === 0));
  if (meant && !meant.calls) throw new ConfigError(takesNoCalls(meant.name));
  if (directory.flows.length === 0)
    throw new ConfigError(
      "This server's flows are for the console only. Serve one without page= to dial it.",
    );
  const flow = pick("flow", directory.flows, data.flow);
  const diallers = carriers.flatMap(({ name, dialler }) => (dialler ? [{ name, dialler }] : []));
  if (diallers.length === 0)
    throw new ConfigError("No carrier is set up. Set the TWILIO_ or TELNYX_ settings.");
  const { name: carrier, dialler } = pick("carrier", diallers, data.carrier);
  const account = carrier === "twilio" ? settings.twilio : settings.telnyx;
  const from = data.from ?? directory.numbersOf(flow)[0] ?? account?.from;
  if (!from)
    throw new ConfigError(
      `There is no number to call from. Give one as from, or set ${carrier.toUpperCase()}_FROM.`,
    );
  const input = inputFor(flow, data.input);
  const { to, detectVoicemail } = data;
  try {
    begin(flow, { at: 0, correlationId: "", opening: { call: { from, to, direction: "outbound" }, input } });
  } catch (error) {
    throw new ConfigError(`${flow.name} cannot start with this call. ${messageOf(error)}`);
  }
  return { flow, input, carrier, dialler, to, from, detectVoicemail, ringMs: data.ringSeconds * 1000 };
}

export function dialRoutes(options: DialOptions): Hono<Authenticated> {
  const { calls, log } = options;
  return new Hono<Authenticated>().post("/", needs("administer"), async (c) => {
    try {
      const order = orderOf(await c.req.json().catch(() => undefined), options);
      if (!calls.hasRoom) await calls.outbound.recount().catch(() => {});
      if (!calls.hasRoom) return c.json(noRoom(calls), 503);
      const placed = await calls.outbound.place(order);
      log.info({ ...placed, carrier: order.carrier }, "Call placed.");
      return c.json({ ...placed, carrier: order.carrier }, 202, { location: `/api/runs/${placed.runId}` });
    } catch (error) {
      const status = error instanceof ConfigError ? 400 : error instanceof OrderNotStoredError ? 503 : 502;
      return c.json({ error: messageOf(error) }, status);
    }
  });
}
