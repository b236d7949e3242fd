import { expect, onTestFinished } from "vitest";
import { startServer } from "../../../../src/server/server.ts";
import { readSettings } from "../../../../src/server/settings.ts";
import { newPostgresUrl } from "../../../support/databases.ts";
import verify from "../machines/verify/flow.ts";

// EXAMPLE

const settings = readSettings({
  ...twilio.settings,
  ...openai.settings,
  PUBLIC_URL: "https://voice.example",
  DATABASE_URL: await newPostgresUrl(),
  DATA_DIR: import.meta.dirname,
  PORT: "0",
  LOG_LEVEL: "silent",
});
const server = await startServer({ flow: verify, settings });
const serverUrl = server.url;
onTestFinished(async () => {
  await server.close();
  await Promise.all([twilio.close(), openai.close()]);
});

{
  // EXAMPLE
  expect(call.status).toBe("completed");
}

// EXAMPLE

const body = JSON.stringify({ to: "+15555550142", from: "+15555550100" });
const headers = { authorization: `Bearer ${server.adminToken}`, "content-type": "application/json" };
expect((await fetch(`${serverUrl}/api/calls`, { method: "POST", headers, body })).status).toBe(202);

// EXAMPLE

expect(call.status).toBe("in-progress");
await call.hangUp();
expect([...twilio.violations, ...openai.violations]).toEqual([]);
