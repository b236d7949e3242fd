import { E164, SIP_URI } from "../addresses.ts";
import { type Element, parseXml } from "./xml.ts";

export interface Dial {
  verb: "Dial";
  to: string;
  callerId: string | undefined;
  seconds: number;
  action: string | undefined;
  statusCallback: string | undefined;
  events: string[];
}

export type Verb =
  | Dial
  | { verb: "Connect"; url: string; parameters: Record<string, string>; action: string | undefined }
  | { verb: "Say"; text: string; language: string }
  | { verb: "Pause"; seconds: number }
  | { verb: "Redirect"; url: string }
  | { verb: "Reject"; reason: string }
  | { verb: "Hangup" };

const PARAMETER_LIMIT = 500;
const ANY = /(?:)/;
const RING_SECONDS = { least: 5, usual: 30, most: 600 };
const SIP_CALLER = /^[\w+.-]+$/;
const PROGRESS = {
  statusCallback: /./,
  statusCallbackMethod: /^POST$/,
  statusCallbackEvent: /^(?:(?:initiated|ringing|answered|completed)(?: +|$))+$/,
};

interface Rule {
  attributes?: Record<string, RegExp>;
  children?: string[];
  text?: boolean | "without children";
}

const GRAMMAR: Record<string, Rule> = {
  Response: { children: ["Connect", "Dial", "Say", "Pause", "Redirect", "Reject", "Hangup"] },
  Connect: { attributes: { action: ANY, method: /^POST$/ }, children: ["Stream"] },
  Stream: { attributes: { url: ANY, name: ANY, track: /^inbound_track$/ }, children: ["Parameter"] },
  Parameter: { attributes: { name: /./, value: ANY } },
  Dial: {
    attributes: {
      action: /./,
      method: /^POST$/,
      timeout: /^\d+$/,
      callerId: ANY,
      answerOnBridge: /^(true|false)$/,
    },
    children: ["Number", "Sip"],
    text: "without children",
  },
  Number: { attributes: PROGRESS, text: true },
  Sip: { attributes: PROGRESS, text: true },
  Say: { attributes: { voice: ANY, language: ANY, loop: /^\d+$/ }, text: true },
  Pause: { attributes: { length: /^\d+$/ } },
  Redirect: { attributes: { method: /^POST$/ }, text: true },
  Reject: { attributes: { reason: /^(rejected|busy)$/ } },
};

function invalid(detail: string): never {
  throw new Error(`The TwiML is invalid, or beyond this simulation: ${detail}.`);
}

function checkGrammar({ name, attributes, children, text }: Element): void {
  const rule = GRAMMAR[name] ?? {};
  for (const [key, value] of Object.entries(attributes)) {
    if (!rule.attributes?.[key]?.test?.(value)) invalid(`<${name}> cannot have ${key}="${value}"`);
  }
  const needsText = rule.text === "without children" ? children.length === 0 : Boolean(rule.text);
  if (Boolean(text.trim()) !== needsText) invalid(`<${name}> ${needsText ? "needs" : "cannot hold"} text`);
  for (const child of children) {
    if (!rule.children?.includes(child.name)) invalid(`<${name}> cannot hold <${child.name}>`);
    checkGrammar(child);
  }
}

function connect({ children: [stream, second], attributes: { action } }: Element): Verb {
  if (!stream || second) invalid("<Connect> needs exactly one <Stream>");
  const url = stream.attributes.url ?? invalid("<Stream> needs a url");
  if (url.includes("?")) invalid("a <Stream> url cannot have a query string");
  const parameters: Record<string, string> = {};
  for (const { attributes } of stream.children) {
    const { name, value } = attributes;
    if (name === undefined || value === undefined) invalid("<Parameter> needs a name and a value");
    if (name.length + value.length >= PARAMETER_LIMIT) {
      invalid(`the name and value of parameter ${name} must be under ${PARAMETER_LIMIT} characters`);
    }
    parameters[name] = value;
  }
  return { verb: "Connect", url, parameters, action };
}

function dial(element: Element): Dial {
  const [noun = element, second] = element.children;
  if (second) invalid("<Dial> can ring only one party");
  const { action, callerId, timeout = RING_SECONDS.usual } = element.attributes;
  const { statusCallback, statusCallbackEvent = "completed" } = noun.attributes;
  const to = noun.text.trim();
  const sip = noun.name === "Sip";
  if (!(sip ? SIP_URI : E164).test(to))
    invalid(`<${noun.name}> needs ${sip ? "a SIP URI" : "an E.164 number"}, not ${to}`);
  if (callerId !== undefined && !(sip ? SIP_CALLER : E164).test(callerId))
    invalid(`<Dial> cannot have callerId="${callerId}"`);
  const seconds = Number(timeout);
  const { least, most } = RING_SECONDS;
  if (seconds < least || seconds > most) invalid(`the timeout of <Dial> must be from ${least} to ${most}`);
  return {
    verb: "Dial",
    to,
    callerId,
    seconds,
    action,
    statusCallback,
    events: statusCallbackEvent.split(" "),
  };
}

function toVerb(element: Element, index: number): Verb {
  switch (element.name) {
    case "Connect":
      return connect(element);
    case "Dial":
      return dial(element);
    case "Say":
      return { verb: "Say", text: element.text.trim(), language: element.attributes.language ?? "en-US" };
    case "Pause":
      return { verb: "Pause", seconds: Number(element.attributes.length ?? 1) };
    case "Redirect":
      return { verb: "Redirect", url: element.text.trim() };
    case "Reject":
      if (index > 0) invalid("<Reject> must be the first verb");
      return { verb: "Reject", reason: element.attributes.reason ?? "rejected" };
    default:
      return { verb: "Hangup" };
  }
}

export function parseTwiml(source: string): Verb[] {
  const root = parseXml(source);
  if (root.name !== "Response") invalid("the root must be <Response>");
  checkGrammar(root);
  return root.children.map(toVerb);
}
