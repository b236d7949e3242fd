import { E164, isDestination } from "../addresses.ts";
import type { Route } from "../route.ts";
import { readOverrides } from "./overrides.ts";
import type { Subscription } from "./progress.ts";
import { parseTwiml, type Verb } from "./twiml.ts";

const TWIML_LIMIT = 4_000;
const USUAL_RING_SECONDS = 60;
const REPEATABLE = "StatusCallbackEvent";

export type Instructions = { url: string } | { verbs: Verb[] };

export interface Detection {
  mode: string;
  /** Absent when detection holds the TwiML back until its verdict. */
  callback: string | undefined;
}

export interface Placement {
  to: string;
  from: string;
  instructions: Instructions;
  seconds: number;
  subscription: Subscription;
  detection: Detection | undefined;
}

export type Update =
  { status: string } | { instructions: Instructions; subscription: Subscription | undefined };

/** A request that Twilio answers with HTTP 400 and this error code. */
export class BadParameter extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

interface Rule {
  code: number;
  expected: string;
  accepts(value: string, route: Route): boolean;
}

const oneOf = (code: number, ...values: string[]): Rule => ({
  code,
  expected: values.join(" or "),
  accepts: (value) => values.includes(value),
});
const whole = (code: number, least: number, most: number): Rule => ({
  code,
  expected: `a whole number from ${least} to ${most}`,
  accepts: (value) => /^\d+$/.test(value) && Number(value) >= least && Number(value) <= most,
});
const address = (code: number): Rule => ({
  code,
  expected: "an absolute URL on the server",
  accepts: (value, route) => {
    try {
      return route.fault(readOverrides(value).url, "http") === undefined;
    } catch {
      return false;
    }
  },
});
const POST = oneOf(20001, "POST");

const SHARED: Record<string, Rule> = {
  Url: address(21205),
  Method: POST,
  Twiml: {
    code: 32018,
    expected: `at most ${TWIML_LIMIT} characters`,
    accepts: ({ length }) => length <= TWIML_LIMIT,
  },
  StatusCallback: address(21609),
  StatusCallbackMethod: POST,
};
const UPDATE: Record<string, Rule> = { ...SHARED, Status: oneOf(20001, "canceled", "completed") };
const CREATE: Record<string, Rule> = {
  ...SHARED,
  To: { code: 21211, expected: "an E.164 number or a SIP URI", accepts: isDestination },
  From: { code: 21212, expected: "an E.164 number", accepts: (value) => E164.test(value) },
  Timeout: whole(20001, 1, 600),
  [REPEATABLE]: oneOf(21626, "initiated", "ringing", "answered", "completed"),
  MachineDetection: oneOf(21234, "Enable", "DetectMessageEnd"),
  MachineDetectionTimeout: whole(21234, 3, 59),
  MachineDetectionSpeechThreshold: whole(21234, 1_000, 6_000),
  MachineDetectionSpeechEndThreshold: whole(21234, 500, 5_000),
  MachineDetectionSilenceTimeout: whole(21234, 2_000, 10_000),
  AsyncAmd: oneOf(20001, "true", "false"),
  AsyncAmdStatusCallback: address(21609),
  AsyncAmdStatusCallbackMethod: POST,
};

/** A repeated name gives a list. */
export function parseForm(text: string): Record<string, string | string[]> {
  const form = new URLSearchParams(text);
  const valueFor = (name: string, first: string): string | string[] => {
    const values = form.getAll(name);
    return values.length > 1 ? values : first;
  };
  return Object.fromEntries([...new Map(form)].map(([name, value]) => [name, valueFor(name, value)]));
}

function refuse(code: number, message: string): never {
  throw new BadParameter(code, message);
}

function checked(form: URLSearchParams, rules: Record<string, Rule>, route: Route): Record<string, string> {
  for (const [name, value] of form) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) refuse(20001, `${name} is unknown, or beyond this simulation.`);
    if (name !== REPEATABLE && form.getAll(name).length > 1) refuse(20001, `${name} is repeated.`);
    if (!rule.accepts(value, route))
      refuse(rule.code, `${name} must be ${rule.expected}, not "${value.slice(0, 80)}".`);
  }
  return Object.fromEntries(form);
}

function instructionsOf({ Url, Twiml }: Record<string, string>): Instructions {
  if (Url !== undefined && Twiml === undefined) return { url: Url };
  if (Url !== undefined || Twiml === undefined) refuse(21205, "Give either Url or Twiml.");
  try {
    return { verbs: parseTwiml(Twiml) };
  } catch (error) {
    return refuse(12100, (error as Error).message);
  }
}

function detectionOf(fields: Record<string, string>): Detection | undefined {
  const { MachineDetection: mode, AsyncAmd, AsyncAmdStatusCallback: callback } = fields;
  if (AsyncAmd === "true" && !callback) refuse(21262, "AsyncAmd needs an AsyncAmdStatusCallback.");
  if (AsyncAmd !== "true" && callback)
    refuse(20001, "AsyncAmdStatusCallback is unused without AsyncAmd=true.");
  if (!mode && callback) refuse(20001, "AsyncAmd does nothing without MachineDetection.");
  return mode ? { mode, callback } : undefined;
}

export function readPlacement(form: URLSearchParams, route: Route): Placement {
  const fields = checked(form, CREATE, route);
  const events = form.getAll(REPEATABLE);
  if (events.length > 0 && !fields.StatusCallback) refuse(21609, `${REPEATABLE} needs a StatusCallback.`);
  return {
    to: fields.To ?? refuse(21201, "To is missing."),
    from: fields.From ?? refuse(21213, "From is missing."),
    instructions: instructionsOf(fields),
    seconds: Number(fields.Timeout ?? USUAL_RING_SECONDS),
    subscription: {
      statusCallback: fields.StatusCallback,
      events: events.length > 0 ? events : ["completed"],
    },
    detection: detectionOf(fields),
  };
}

export function readUpdate(form: URLSearchParams, route: Route): Update {
  const fields = checked(form, UPDATE, route);
  const { Status: status, StatusCallback: statusCallback, Url } = fields;
  if (status)
    return form.size === 1 ? { status } : refuse(20001, "The simulation takes Status only by itself.");
  if (statusCallback && !Url) refuse(20001, "StatusCallback can be updated only together with Url.");
  return {
    instructions: instructionsOf(fields),
    subscription: statusCallback ? { statusCallback, events: ["completed"] } : undefined,
  };
}
