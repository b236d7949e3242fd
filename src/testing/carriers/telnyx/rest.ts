import { fromBase64, fromJson, isRecord } from "../../strict/encoding.ts";
import { type HttpRequest, mediaType } from "../../strict/loopback-server.ts";
import { VendorSchemas } from "../../strict/schemas.ts";
import type { RestReply } from "../carrier.ts";
import type { TelnyxAccount } from "./account.ts";
import type { Action, Command, TelnyxLeg } from "./leg.ts";

export const commandSchemas: VendorSchemas = new VendorSchemas("telnyx-commands");

const PARAMS: Record<Action, string> = {
  answer: "ActionAnswerParams",
  streaming_start: "ActionStartStreamingParams",
  hangup: "ActionHangupParams",
  reject: "ActionRejectParams",
};
const COMMAND_PATH = new RegExp(`^/v2/calls/([^/]+)/actions/(${Object.keys(PARAMS).join("|")})$`);
const TOKEN_LIMIT = 4_000;
const DONE: RestReply = { status: 200, body: { data: { result: "ok" } } };
const BALANCE = {
  record_type: "balance",
  balance: "100.00",
  available_credit: "100.00",
  credit_limit: "0.00",
  pending: "0.00",
  currency: "USD",
};

export function parseBody(text: string): Record<string, unknown> {
  const body = fromJson(text);
  return isRecord(body) ? body : {};
}

function failure(status: number, code: string, title: string, detail: string): RestReply {
  return { status, body: { errors: [{ code, title, detail }] } };
}

function mistake(status: number, code: string, title: string, detail: string): RestReply {
  return { ...failure(status, code, title, detail), violation: detail };
}

function bodyFault(action: Action, { headers, text }: HttpRequest): string | undefined {
  const body = fromJson(text);
  if (mediaType(headers) !== "application/json" || !isRecord(body)) return "The body must be a JSON object.";
  const fault = commandSchemas.check(PARAMS[action], body);
  if (fault) return fault.message;
  const { client_state = "", stream_auth_token = "" }: Command = body;
  if (!fromBase64(client_state)) return "client_state must be base64.";
  if (stream_auth_token.length > TOKEN_LIMIT || /[^ -~]/.test(stream_auth_token)) {
    return `stream_auth_token must fit in a header, in at most ${TOKEN_LIMIT} characters.`;
  }
  return undefined;
}

function command(leg: TelnyxLeg, action: Action, request: HttpRequest): RestReply {
  const body: Command = parseBody(request.text);
  const fault = bodyFault(action, request) ?? leg.addressFault(body);
  if (fault) {
    leg.commandFailed(action, fault);
    return mistake(422, "10015", "Bad request", fault);
  }
  if (leg.isRepeat(body)) return DONE;
  if (leg.call.endedBy)
    return failure(422, "90018", "Call has already ended", "The call takes no more commands.");
  const objection = leg.objection(action, body);
  if (objection) return mistake(422, "10015", "Bad request", objection);
  leg.obey(action, body);
  return DONE;
}

export function serveTelnyx(
  account: TelnyxAccount,
  request: HttpRequest,
  legs: ReadonlyMap<string, TelnyxLeg>,
): RestReply {
  const { method, path, headers } = request;
  if (headers.authorization !== `Bearer ${account.apiKey}`) {
    return mistake(401, "10009", "Authentication failed", "The bearer key is wrong or missing.");
  }
  if (method === "GET" && path === "/v2/balance") return { status: 200, body: { data: BALANCE } };
  const [, id, action] = (method === "POST" && COMMAND_PATH.exec(path)) || [];
  if (!id) return mistake(404, "10005", "Resource not found", "No such request is simulated.");
  const leg = legs.get(decodeURIComponent(id));
  if (!leg) return mistake(422, "90015", "Invalid Call Control ID", "No call has this call_control_id.");
  return command(leg, action as Action, request);
}
