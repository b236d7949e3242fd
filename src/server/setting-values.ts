import { z } from "zod";
import { UNITS } from "../call/cost/usage.ts";
import { SIP_ADDRESS } from "../core/call-control.ts";
import { readPhoneNumber } from "../core/phone-number.ts";

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);
}

export const whole = (least: number, most: number): z.ZodType<number, string> => {
  const rule = `must be a whole number from ${least} to ${most}`;
  return z.string().regex(/^\d+$/, rule).transform(Number).pipe(z.number().min(least, rule).max(most, rule));
};

export const oneOf = <const T extends string>(...options: T[]): z.ZodType<T, string> =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(options, `must be one of ${options.join(", ")}`));

/** Keys and calls' audio travel to these addresses, so only loopback may go unencrypted. */
export const address = (scheme: "https" | "wss", example: string): z.ZodType<string, string> =>
  z
    .string()
    .refine((text) => {
      const url = URL.parse(text);
      if (!url || url.hash || url.username || (url.search && scheme === "https")) return false;
      return (
        url.protocol === `${scheme}:` ||
        (url.protocol === `${scheme.slice(0, -1)}:` && isLoopback(url.hostname))
      );
    }, `must be a plain ${scheme} address, such as ${example}`)
    .transform((text) => new URL(text).href.replace(/\/+$/, ""));

export const credential = z
  .string()
  .regex(/^[!-~]+$/, "has a space or an unusual character in it. Copy it again");

export const phoneNumber = z
  .string()
  .transform(readPhoneNumber)
  .pipe(z.string("must be a phone number with + and its country code, such as +15555550100"));

export const destination = z
  .string()
  .transform((text) => (SIP_ADDRESS.test(text) ? text : readPhoneNumber(text)))
  .pipe(
    z.string("must be a phone number with + and its country code, such as +15555550100, or a sip: address"),
  );

const DOLLARS = "must be US dollars from 0.01 to 10000, such as 2.50";
export const dollars = z
  .string()
  .regex(/^\$?\d*\.?\d+$/, DOLLARS)
  .transform((text) => Number(text.replace("$", "")))
  .pipe(z.number(DOLLARS).min(0.01, DOLLARS).max(10_000, DOLLARS));

/** A word that was meant as a switch must not pass for a flow's name, and leave every call unrecorded. */
const FLOW_NAME = /^(?!(all|off|on|true|false|yes|no)$)[a-z][a-z0-9-]*$/;

export const flowsToRecord = z
  .string()
  .toLowerCase()
  .transform((text) => (text === "all" ? text : text === "off" ? [] : text.split(/\s*,\s*/)))
  .refine(
    (flows) => flows === "all" || flows.every((name) => FLOW_NAME.test(name)),
    "must be all, off, or flows' names with commas between them, such as bank,clinic",
  );

const priceList = z.record(z.string(), z.partialRecord(z.enum(UNITS), z.number().min(0).max(10_000)));

export const prices = z.string().transform((text, context) => {
  try {
    return priceList.parse(JSON.parse(text));
  } catch {
    context.addIssue(
      `must be JSON such as {"my-model":{"textIn":4,"audioOut":64}}, with dollars from 0 to 10000 for any of ${UNITS.join(", ")}`,
    );
    return z.NEVER;
  }
});
