import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rig } from "../../../support/rig.ts";
import verify from "../machines/verify/flow.ts";

test("the webhook is a route that wants a signature", async () => {
  const { pathname } = new URL(readFileSync(`${import.meta.dirname}/webhook.txt`, "utf8"));
  const { server } = await rig(verify, "telnyx");
  expect((await fetch(server.url + pathname, { method: "POST" })).status).toBe(403);
});
