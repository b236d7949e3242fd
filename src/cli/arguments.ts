import { existsSync } from "node:fs";
import { readPhoneNumber } from "../core/phone-number.ts";
import { UsageError } from "./usage-error.ts";

export function phoneNumber(text: string): string {
  const number = readPhoneNumber(text);
  if (number) return number;
  const mend = text.includes("(0)")
    ? "Write it as it is dialled from abroad, with no (0)."
    : "Write it with + and its country code, as in +15555550100, and in quotes if it has spaces.";
  throw new UsageError(`"${text}" is not a full phone number. ${mend}`);
}

/** `bank`, `+15555550100=bank` or `page=bank`. A path may have an = of its own. */
export function numberedFlow(argument: string): { number?: string; pageOnly?: true; flow: string } {
  if (argument === "page=") throw new UsageError('"page=" names no flow. Write it as page=clinic.');
  if (argument.startsWith("page=") && !existsSync(argument))
    return { pageOnly: true, flow: argument.slice("page=".length) };
  const [, number, flow = argument] = /^([^a-z/\\=]*\d[^a-z/\\=]*)=(.+)$/i.exec(argument) ?? [];
  if (number) return { number: phoneNumber(number), flow };
  if (/^\+[\d\s().-]+=?$|=\+[\d\s().-]+$/.test(argument)) {
    throw new UsageError(
      `"${argument}" is not a number and its flow. Write it as +15555550100=bank, in quotes if it has spaces.`,
    );
  }
  return { flow: argument };
}

export function ringSeconds(text: string): number {
  const seconds = Number(text);
  if (Number.isInteger(seconds) && seconds >= 5 && seconds <= 600) return seconds;
  throw new UsageError(`--ring takes a whole number of seconds from 5 to 600, not "${text}".`);
}

export function addInput(pair: string, inputs: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (!name) throw new UsageError(`--input takes name=value, not "${pair}".`);
  return { ...inputs, [name]: value };
}
