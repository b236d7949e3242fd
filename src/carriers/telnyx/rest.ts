import { createHash } from "node:crypto";
import { type Clock, pause } from "../../host/clock.ts";
import { HttpError, request } from "../../host/http.ts";

export interface TelnyxAccount {
  apiKey: string;
  publicKey: string;
  apiUrl: string;
}

/** Set on every call that Ringfence answers, which tells them from others on the same application. */
export const CLIENT_STATE: string = Buffer.from("ringfence").toString("base64");

const CALL_IS_OVER = /"code":\s*"?90018\b/;
const RETRY_DELAYS_MS = [250, 1_000];

export class TelnyxRest {
  readonly #account: TelnyxAccount;
  readonly #clock: Clock;

  constructor(account: TelnyxAccount, clock: Clock) {
    this.#account = account;
    this.#clock = clock;
  }

  /** Answers and streams in one command. Telnyx's defaults, mp3 to the opposite leg, would be silent. */
  answer(callId: string, streamUrl: string): Promise<void> {
    return this.#command(callId, "answer", {
      client_state: CLIENT_STATE,
      stream_url: streamUrl,
      stream_track: "inbound_track",
      stream_codec: "PCMU",
      stream_bidirectional_mode: "rtp",
      stream_bidirectional_codec: "PCMU",
      stream_bidirectional_target_legs: "both",
    });
  }

  rejectBusy(callId: string): Promise<void> {
    return this.#command(callId, "reject", { cause: "USER_BUSY" });
  }

  hangUp(callId: string): Promise<void> {
    return this.#command(callId, "hangup", {});
  }

  async balance(): Promise<string> {
    const { balance, currency } = Object(Object(await (await this.#send("/balance")).json()).data);
    return `${balance} ${currency}`;
  }

  async #command(callId: string, action: string, params: object): Promise<void> {
    // Telnyx ignores a command id that it has seen, so a retry, or the same webhook on two nodes, acts once.
    const commandId = createHash("sha256").update(`${action} ${callId}`).digest("hex").slice(0, 32);
    const path = `/calls/${encodeURIComponent(callId).replaceAll("%3A", ":")}/actions/${action}`;
    for (const delay of [...RETRY_DELAYS_MS, undefined]) {
      try {
        return await (await this.#send(path, { ...params, command_id: commandId })).body?.cancel();
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        if (CALL_IS_OVER.test(error.body)) return;
        const passing = error.status === undefined || error.status === 429 || error.status >= 500;
        if (!passing || delay === undefined) throw error;
        await pause(this.#clock, delay);
      }
    }
  }

  #send(path: string, body?: object): Promise<Response> {
    const { apiKey, apiUrl } = this.#account;
    return request(this.#clock, "Telnyx", `${apiUrl}${path}`, {
      headers: { authorization: `Bearer ${apiKey}`, ...(body && { "content-type": "application/json" }) },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
  }
}
