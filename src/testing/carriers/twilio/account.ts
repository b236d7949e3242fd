import { createHmac } from "node:crypto";
import { randomId } from "../../strict/encoding.ts";
import { Legs } from "../legs.ts";
import type { Webhook } from "../route.ts";
import type { TwilioLeg } from "./leg.ts";
import { readOverrides } from "./overrides.ts";

export const SIGNATURE_HEADER = "x-twilio-signature";
export const API_VERSION = "2010-04-01";
export const FORM = "application/x-www-form-urlencoded";

export type Form = Record<string, string>;

export class TwilioAccount {
  readonly sid: string = randomId("AC");
  readonly authToken: string = randomId("");
  readonly calls: Legs<TwilioLeg> = new Legs();

  sign(url: string, form: Form = {}): string {
    const hmac = createHmac("sha1", this.authToken).update(url);
    for (const name of Object.keys(form).sort()) hmac.update(name + form[name]);
    return hmac.digest("base64");
  }

  webhook(given: string, form: Form): Webhook {
    const target = readOverrides(given);
    const headers = { "content-type": FORM, [SIGNATURE_HEADER]: this.sign(target.url, form) };
    return { ...target, headers, body: new URLSearchParams(form).toString() };
  }
}
