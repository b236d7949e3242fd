import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { textAt } from "../../../docs/manual.ts";
import { rig } from "../../../support/rig.ts";
import verify from "../machines/verify/flow.ts";

test("the webhook is a route that wants a signature, with the overrides that the server gives its own", async () => {
  const { pathname, hash } = new URL(readFileSync(`${import.meta.dirname}/webhook.txt`, "utf8"));
  const { server } = await rig(verify, "twilio");
  expect((await fetch(server.url + pathname, { method: "POST" })).status).toBe(403);
  expect(textAt("src/carriers/twilio/callbacks.ts")).toContain(`"${hash}"`);
});
