import { type HttpRequest, mediaType } from "../../strict/loopback-server.ts";
import type { RestReply } from "../carrier.ts";
import { API_VERSION, FORM, type TwilioAccount } from "./account.ts";
import type { TwilioLeg } from "./leg.ts";
import { parseTwiml } from "./twiml.ts";

const TWIML_LIMIT = 4_000;
const CREATED = "Wed, 01 Jan 2025 00:00:00 +0000";
const RESOURCE = { date_created: CREATED, date_updated: CREATED, subresource_uris: {} };

export function parseForm(text: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(text));
}

function failure(status: number, code: number, message: string): RestReply {
  return { status, body: { code, message, more_info: `https://www.twilio.com/docs/errors/${code}`, status } };
}

function mistake(status: number, code: number, message: string): RestReply {
  return { ...failure(status, code, message), violation: message };
}

function updateCall(leg: TwilioLeg, { headers, text }: HttpRequest): RestReply | undefined {
  if (mediaType(headers) !== FORM) return mistake(400, 20001, `The body must be ${FORM}.`);
  const { Status, Twiml, ...others } = parseForm(text);
  if (Object.keys(others).length > 0 || (Status === undefined) === (Twiml === undefined)) {
    return mistake(400, 20001, "The simulation takes either Status or Twiml, and nothing else.");
  }
  if (Twiml === undefined) {
    if (Status !== "completed")
      return mistake(400, 20001, `Status=${Status} does not end a call in progress.`);
    void leg.end("server", "a REST hang-up");
    return undefined;
  }
  if (leg.call.endedBy) return failure(400, 21220, "The call is not in progress.");
  if (Twiml.length > TWIML_LIMIT) return mistake(400, 32018, `Twiml is over ${TWIML_LIMIT} characters.`);
  try {
    leg.run(parseTwiml(Twiml));
    return undefined;
  } catch (error) {
    return mistake(400, 12100, (error as Error).message);
  }
}

export function serveTwilio(
  { sid, authToken }: TwilioAccount,
  request: HttpRequest,
  legs: ReadonlyMap<string, TwilioLeg>,
): RestReply {
  const { method, path: uri, headers } = request;
  if (headers.authorization !== `Basic ${btoa(`${sid}:${authToken}`)}`) {
    return mistake(401, 20003, "Authentication failed: wrong or missing Basic credentials.");
  }
  const match = new RegExp(`^/${API_VERSION}/Accounts/${sid}(?:/Calls/(\\w+))?\\.json$`).exec(uri);
  const leg = legs.get(match?.[1] ?? "");
  if (!match || (match[1] && !leg)) return mistake(404, 20404, "The resource was not found.");
  if (method !== "GET" && !(leg && method === "POST"))
    return mistake(405, 20004, "The method is not allowed.");

  if (!leg) {
    const account = {
      sid,
      owner_account_sid: sid,
      auth_token: authToken,
      friendly_name: "Simulated account",
    };
    return { status: 200, body: { ...RESOURCE, ...account, status: "active", type: "Full", uri } };
  }
  const refusal = method === "POST" ? updateCall(leg, request) : undefined;
  const call = { sid: leg.call.id, account_sid: sid, from: leg.from, to: leg.to, status: leg.call.status };
  return (
    refusal ?? {
      status: 200,
      body: { ...RESOURCE, ...call, direction: "inbound", api_version: API_VERSION, uri },
    }
  );
}
