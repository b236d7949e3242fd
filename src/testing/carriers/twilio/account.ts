import { createHmac } from "node:crypto";
import { randomId } from "../../strict/encoding.ts";

export const SIGNATURE_HEADER = "x-twilio-signature";
export const API_VERSION = "2010-04-01";
export const FORM = "application/x-www-form-urlencoded";

export class TwilioAccount {
  readonly sid: string = randomId("AC");
  readonly authToken: string = randomId("");

  sign(url: string, form: Record<string, string> = {}): string {
    const hmac = createHmac("sha1", this.authToken).update(url);
    for (const name of Object.keys(form).sort()) hmac.update(name + form[name]);
    return hmac.digest("base64");
  }
}
