import type { Clock } from "../../host/clock.ts";
import { HttpError, request } from "../../host/http.ts";

export interface TwilioAccount {
  accountSid: string;
  authToken: string;
  apiUrl: string;
}

const CALL_NOT_IN_PROGRESS = /"code":\s*21220\b/;

export class TwilioRest {
  readonly #account: TwilioAccount;
  readonly #clock: Clock;

  constructor(account: TwilioAccount, clock: Clock) {
    this.#account = account;
    this.#clock = clock;
  }

  async hangUp(callSid: string): Promise<void> {
    try {
      const response = await this.#send(`/Calls/${encodeURIComponent(callSid)}.json`, {
        Status: "completed",
      });
      await response.body?.cancel();
    } catch (error) {
      if (!(error instanceof HttpError && CALL_NOT_IN_PROGRESS.test(error.body))) throw error;
    }
  }

  /** "active", "suspended" or "closed". */
  async accountStatus(): Promise<string> {
    return String(Object(await (await this.#send(".json")).json()).status);
  }

  #send(path: string, form?: Record<string, string>): Promise<Response> {
    const { accountSid, authToken, apiUrl } = this.#account;
    return request(this.#clock, "Twilio", `${apiUrl}/2010-04-01/Accounts/${accountSid}${path}`, {
      headers: { authorization: `Basic ${Buffer.from(`${accountSid}:${authToken}`).toString("base64")}` },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
  }
}
