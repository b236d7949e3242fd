import { createHash } from "node:crypto";
import { z } from "zod";
import type { Locale } from "../../call/carrier.ts";
import type { Clock } from "../../host/clock.ts";
import { HttpError, request } from "../../host/http.ts";
import { Once } from "../once.ts";
import { readJson, withRetries } from "../requests.ts";
import { dialError } from "../ringing.ts";
import {
  type ClientState,
  encodeState,
  type OtherLegState,
  type OverflowLegState,
  type TurnedAwayState,
} from "./client-state.ts";

export interface TelnyxAccount {
  apiKey: string;
  publicKey: string;
  apiUrl: string;
  /** The Call Control application that places calls. */
  connectionId?: string | undefined;
  /** The default caller id. */
  from?: string | undefined;
}

const CALL_IS_OVER = /"code":\s*"?90018\b/;

// Telnyx's defaults, mp3 to the opposite leg, would be silent.
const STREAM = {
  stream_track: "inbound_track",
  stream_codec: "PCMU",
  stream_bidirectional_mode: "rtp",
  stream_bidirectional_codec: "PCMU",
  stream_bidirectional_target_legs: "both",
};

const SPOKEN: Record<Locale, string> = { en: "en-US", es: "es-US" };

const placed = z.object({ data: z.object({ call_control_id: z.string() }) });
const callStatus = z.object({
  data: z.object({ is_alive: z.boolean(), call_leg_id: z.string(), call_session_id: z.string() }),
});
const callEvents = z.object({ data: z.array(z.object({ name: z.string(), call_leg_id: z.string() })) });
const refusal = z.object({
  errors: z.array(z.object({ code: z.coerce.string(), title: z.string(), detail: z.string().nullish() })),
});

export type CallStatus = z.infer<typeof callStatus>["data"];

function reasonIn(body: string): string {
  try {
    const { errors } = refusal.parse(JSON.parse(body));
    return errors.map(({ code, title, detail }) => `Error ${code}: ${detail ?? title}`).join(" ");
  } catch {
    return "";
  }
}

/** Telnyx ignores a command id that it has seen, so a retry, or the same webhook on two nodes, acts once. */
function commandId(...parts: string[]): string {
  return createHash("sha256").update(parts.join(" ")).digest("hex").slice(0, 32);
}

function callPath(callId: string): string {
  return `/calls/${encodeURIComponent(callId).replaceAll("%3A", ":")}`;
}

/** A command that gives a boolean gives false when the call is over. */
export class TelnyxRest {
  readonly #account: TelnyxAccount;
  readonly #clock: Clock;
  readonly #hangUps = new Once();

  constructor(account: TelnyxAccount, clock: Clock) {
    this.#account = account;
    this.#clock = clock;
  }

  /** Answers and streams in one command. */
  async answer(callId: string, streamUrl: string): Promise<void> {
    const client_state = encodeState({ role: "call" });
    await this.#command(callId, "answer", { client_state, stream_url: streamUrl, ...STREAM });
  }

  /** It shares its command id with `answer`, so when two nodes decide differently, the first decision holds. */
  async answerToTurnAway(callId: string, state: TurnedAwayState): Promise<void> {
    await this.#command(callId, "answer", { client_state: encodeState(state) });
  }

  speak(callId: string, text: string, locale: Locale): Promise<boolean> {
    return this.#command(callId, "speak", { payload: text, voice: "female", language: SPOKEN[locale] });
  }

  overflow(leg: OverflowLegState, params: object): Promise<boolean> {
    return this.#command(leg.call, "transfer", { ...params, target_leg_client_state: encodeState(leg) });
  }

  async reject(callId: string): Promise<void> {
    await this.#command(callId, "reject", { cause: "CALL_REJECTED" });
  }

  hangUp(callId: string): Promise<void> {
    return this.#hangUps.do(callId, () => this.#command(callId, "hangup", {}));
  }

  startStream(callId: string, streamUrl: string, dial: string | undefined, serial: number): Promise<boolean> {
    const client_state = encodeState({ role: "call", dial, serial });
    const params = { client_state, stream_url: streamUrl, ...STREAM };
    return this.#command(callId, "streaming_start", params, String(serial));
  }

  /** The new client state stops any node, or this one after a restart, from hanging up on the stream's end. */
  async stopStream(callId: string, state: ClientState): Promise<void> {
    await this.#command(callId, "streaming_stop", { client_state: encodeState(state) });
  }

  transfer(leg: OtherLegState, params: object): Promise<boolean> {
    return this.#command(
      leg.call,
      "transfer",
      { ...params, target_leg_client_state: encodeState(leg) },
      leg.transfer,
    );
  }

  /** Sent once: the reply to a repeated command id is not documented to name the first call. */
  async dial(dial: string, params: object): Promise<{ callId: string }> {
    const marks = { client_state: encodeState({ role: "call", dial }), command_id: commandId("dial", dial) };
    try {
      const response = await this.#send("/calls", { ...params, ...marks });
      return { callId: placed.parse(await readJson(this.#clock, response)).data.call_control_id };
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      throw dialError(error, reasonIn(error.body), [this.#account.apiKey]);
    }
  }

  async status(callId: string): Promise<CallStatus> {
    return callStatus.parse(await this.#read(callPath(callId))).data;
  }

  /** The `call_leg_id` of each leg of the session that Telnyx has logged as answered. */
  async answeredLegs(sessionId: string): Promise<string[]> {
    const filter = { "filter[application_session_id]": sessionId, "filter[name]": "call.answered" };
    const { data } = callEvents.parse(await this.#read(`/call_events?${new URLSearchParams(filter)}`));
    return data.filter(({ name }) => name === "call.answered").map((event) => event.call_leg_id);
  }

  async balance(): Promise<string> {
    const { balance, currency } = Object(Object(await (await this.#send("/balance")).json()).data);
    return `${balance} ${currency}`;
  }

  /** `occasion` tells apart the commands that a call may need more than once. */
  async #command(callId: string, action: string, params: object, ...occasion: string[]): Promise<boolean> {
    const body = { ...params, command_id: commandId(action, callId, ...occasion) };
    const path = `${callPath(callId)}/actions/${action}`;
    try {
      await (await withRetries(this.#clock, () => this.#send(path, body))).body?.cancel();
      return true;
    } catch (error) {
      if (error instanceof HttpError && CALL_IS_OVER.test(error.body)) return false;
      throw error;
    }
  }

  async #read(path: string): Promise<unknown> {
    return readJson(this.#clock, await withRetries(this.#clock, () => this.#send(path)));
  }

  #send(path: string, body?: object): Promise<Response> {
    const { apiKey, apiUrl } = this.#account;
    return request(this.#clock, "Telnyx", `${apiUrl}${path}`, {
      headers: { authorization: `Bearer ${apiKey}`, ...(body && { "content-type": "application/json" }) },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
  }
}
