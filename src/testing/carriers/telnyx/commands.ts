import { LOG_LIMIT } from "../../strict/bounded.ts";
import { fromBase64, fromJson, isRecord } from "../../strict/encoding.ts";
import { type HttpRequest, mediaType } from "../../strict/loopback-server.ts";
import { VendorSchemas } from "../../strict/schemas.ts";
import { E164, isDestination } from "../addresses.ts";
import type { Route } from "../route.ts";
import type { StreamParams } from "./frames.ts";

export const commandSchemas: VendorSchemas = new VendorSchemas("telnyx-commands");
export const diallingSchemas: VendorSchemas = new VendorSchemas("telnyx-dialling");

export const ACTIONS = [
  "answer",
  "streaming_start",
  "streaming_stop",
  "transfer",
  "speak",
  "hangup",
  "reject",
] as const;
export type Action = (typeof ACTIONS)[number];

export interface Command extends StreamParams {
  command_id?: string;
  client_state?: string;
  cause?: string;
  payload?: string;
  language?: string;
  service_level?: string;
  connection_id?: string;
  to?: string;
  from?: string;
  timeout_secs?: number;
  retry_on_timeout?: boolean;
  target_leg_client_state?: string;
  park_after_unbridge?: string;
  webhook_url?: string;
  webhook_url_method?: string;
  answering_machine_detection?: string;
  answering_machine_detection_config?: Record<string, unknown>;
}

const TYPES: Record<Action | "dial", [VendorSchemas, string]> = {
  answer: [commandSchemas, "ActionAnswerParams"],
  streaming_start: [commandSchemas, "ActionStartStreamingParams"],
  hangup: [commandSchemas, "ActionHangupParams"],
  reject: [commandSchemas, "ActionRejectParams"],
  speak: [commandSchemas, "ActionSpeakParams"],
  streaming_stop: [diallingSchemas, "ActionStopStreamingParams"],
  transfer: [diallingSchemas, "ActionTransferParams"],
  dial: [diallingSchemas, "CallDialParams"],
};
const TOKEN_LIMIT = 4_000;
const SPEECH_LIMIT = 3_000;
const COMMAND_MEMORY_MS = 60_000;
// Each changes which webhooks come, or when, so ignoring one would mislead.
const NOT_SIMULATED = [
  "link_to",
  "bridge_on_answer",
  "conference_config",
  "webhook_urls",
  "stream_establish_before_call_originate",
];

function diallingFault(body: Command & Record<string, unknown>): string | undefined {
  const { to, from, timeout_secs: seconds, answering_machine_detection_config: config = {} } = body;
  if (typeof to !== "string" || !isDestination(to)) return "to must be one E.164 number or SIP URI.";
  if (from !== undefined && !E164.test(from)) return "from must be an E.164 number.";
  if (seconds !== undefined && !(Number.isInteger(seconds) && seconds >= 5 && seconds <= 600)) {
    return "timeout_secs must be a whole number from 5 to 600.";
  }
  for (const [name, value] of Object.entries(config)) {
    if (name.endsWith("_millis") && !(Number.isInteger(value) && Number(value) >= 0)) {
      return `answering_machine_detection_config.${name} must be a whole number, and not negative.`;
    }
  }
  if (body.webhook_url_method === "GET") return "Webhooks by GET are beyond this simulation.";
  const beyond = NOT_SIMULATED.find((name) => body[name]);
  return beyond && `${beyond} is beyond this simulation.`;
}

function speechFault({ payload = "", language = "en-US", service_level }: Command): string | undefined {
  if (!payload || payload.length > SPEECH_LIMIT) return `payload must have 1 to ${SPEECH_LIMIT} characters.`;
  return service_level === "basic" && language !== "en-US"
    ? "The basic service speaks only en-US."
    : undefined;
}

/** Says what is wrong with a command, whatever state its call is in. */
export function commandFault(
  action: Action | "dial",
  { headers, text }: HttpRequest,
  route: Route,
): string | undefined {
  const body = fromJson(text);
  if (mediaType(headers) !== "application/json" || !isRecord(body)) return "The body must be a JSON object.";
  const [schemas, type] = TYPES[action];
  const fault = schemas.check(type, body);
  if (fault) return fault.message;
  const command: Command = body;
  for (const name of ["client_state", "target_leg_client_state"] as const) {
    if (!fromBase64(command[name] ?? "")) return `${name} must be base64.`;
  }
  const { stream_auth_token = "", stream_url, webhook_url } = command;
  if (stream_auth_token.length > TOKEN_LIMIT || /[^ -~]/.test(stream_auth_token)) {
    return `stream_auth_token must fit in a header, in at most ${TOKEN_LIMIT} characters.`;
  }
  if (action === "speak") return speechFault(command);
  if (action !== "dial" && action !== "transfer") return route.fault(stream_url, "ws");
  return diallingFault(body) ?? route.fault(stream_url, "ws") ?? route.fault(webhook_url, "http");
}

/** What came of each `command_id` of the last minute. */
export class CommandMemory<T> {
  readonly #results = new Map<string, { at: number; result: T }>();

  recall(id: string | undefined, now: number): T | undefined {
    for (const [old, { at }] of this.#results) {
      if (now - at < COMMAND_MEMORY_MS && this.#results.size < LOG_LIMIT) break;
      this.#results.delete(old);
    }
    return id === undefined ? undefined : this.#results.get(id)?.result;
  }

  remember(id: string | undefined, now: number, result: T): void {
    if (id !== undefined) this.#results.set(id, { at: now, result });
  }
}
