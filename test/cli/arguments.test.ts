import { expect, test } from "vitest";
import { numberedFlow, phoneNumber } from "../../src/cli/arguments.ts";

test.each([
  "+15555550100",
  " +1 (555) 555-0100 ",
  "+1.555.555.0100",
  "(+1) 555\u00a0555\u20110100",
  "\u202a+1 555 555 0100\u202c",
])("%j is read as a phone number", (text) => {
  expect(phoneNumber(text)).toBe("+15555550100");
  expect(numberedFlow(`${text}=bank`)).toEqual({ number: "+15555550100", flow: "bank" });
});

test.each([
  ["555 555 0100", /country code/],
  ["0015555550100", /country code/],
  ["+15555550100 x12", /not a full phone number/],
  ["+44 (0)20 7946 0000", /with no \(0\)/],
])("%j is refused, not guessed at", (text, message) => {
  expect(() => phoneNumber(text)).toThrow(message);
});

test.each(["bank", "./a=b/flow.ts", "./2=b.ts", "v2=new.ts"])("%j is a flow with no number", (flow) => {
  expect(numberedFlow(flow)).toEqual({ flow });
});

test("page= gives a flow to the console alone", () => {
  expect(numberedFlow("page=./a=b.ts")).toEqual({ pageOnly: true, flow: "./a=b.ts" });
});

test.each([
  ["page=", /names no flow/],
  ["+1555=bank", /not a full phone number/],
  ["+15555550100", /Write it as \+15555550100=bank/],
  ["+15555550100=", /Write it as \+15555550100=bank/],
  ["bank=+15555550100", /Write it as \+15555550100=bank/],
])("%j is not taken for a path", (argument, message) => {
  expect(() => numberedFlow(argument)).toThrow(message);
});
