import { expect, test } from "vitest";
import { readSettings } from "../../src/server/settings.ts";

const TWILIO = { TWILIO_ACCOUNT_SID: "AC1", TWILIO_AUTH_TOKEN: "t" };

test("with nothing set, it is local, embedded, on loopback, and has no carrier", () => {
  expect(readSettings({ OPENAI_API_KEY: "", PORT: " " })).toMatchObject({
    host: "127.0.0.1",
    port: 3000,
    voiceModel: "local",
    speaker: "local",
    storage: { dataDir: expect.stringMatching(/\.data$/) },
    twilio: undefined,
    telnyx: undefined,
  });
});

test("a key chooses OpenAI, and is sent only where the base address says", () => {
  expect(readSettings({ OPENAI_API_KEY: "k" })).toMatchObject({
    voiceModel: "openai",
    speaker: "openai",
    openai: { realtimeUrl: "wss://api.openai.com/v1/realtime" },
  });
  const { openai, speaker } = readSettings({
    OPENAI_API_KEY: "k",
    OPENAI_BASE_URL: "https://proxy.example/v1/",
    SPEAKER: "Local",
  });
  expect([openai.realtimeUrl, speaker]).toEqual(["wss://proxy.example/v1/realtime", "local"]);
});

test("each carrier's account carries what it needs to place calls", () => {
  const { twilio, telnyx } = readSettings({
    ...TWILIO,
    PUBLIC_URL: "https://voice.example.com",
    TWILIO_FROM: "+15555550100",
    TELNYX_API_KEY: "k",
    TELNYX_PUBLIC_KEY: `${"A".repeat(43)}=`,
    TELNYX_FROM: "+1 (555) 555-0101",
    TELNYX_CONNECTION_ID: "123",
  });
  expect([twilio.from, telnyx.from, telnyx.connectionId]).toEqual(["+15555550100", "+15555550101", "123"]);
});

test.each([
  [{ PORT: "eighty" }, /^PORT must be a whole number from 0 to 65535/],
  [{ PORT: "70000" }, /^PORT must be/],
  [{ MAX_CALLS: "0" }, /^MAX_CALLS must be/],
  [{ HOST: "http://localhost" }, /^HOST must be an address/],
  [{ VOICE_MODEL: "gpt" }, /^VOICE_MODEL must be one of openai, local/],
  [{ SPEAKER: "openai" }, /^SPEAKER is openai, but OPENAI_API_KEY is not set/],
  [{ DATABASE_URL: "mysql://me:hunter2@db" }, /^DATABASE_URL must look like postgres/],
  [{ OPENAI_API_KEY: "Bearer hunter2" }, /^OPENAI_API_KEY has a space/],
  [{ OPENAI_REALTIME_URL: "ws://elsewhere.example" }, /^OPENAI_REALTIME_URL must be a plain wss address/],
  [{ ...TWILIO }, /^PUBLIC_URL is not set/],
  [{ ...TWILIO, PUBLIC_URL: "voice.example.com" }, /^PUBLIC_URL must be a plain https address/],
  [
    { ...TWILIO, PUBLIC_URL: "https://voice.example.com/twilio/voice" },
    /^PUBLIC_URL must be this server's address alone/,
  ],
  [{ TWILIO_AUTH_TOKEN: "hunter2" }, /^TWILIO_ACCOUNT_SID is not set, but TWILIO_AUTH_TOKEN is/],
  [{ TELNYX_API_KEY: "k", TELNYX_PUBLIC_KEY: "hunter2" }, /^TELNYX_PUBLIC_KEY must be the 44 characters/],
  [{ TWILIO_FROM: "555 hunter2" }, /^TWILIO_FROM must be a phone number with \+ and its country code/],
  [{ TELNYX_FROM: "15555550100" }, /^TELNYX_FROM must be a phone number with \+ and its country code/],
  [{ TELNYX_CONNECTION_ID: "my hunter2" }, /^TELNYX_CONNECTION_ID must be the id/],
  [{ MODEL_PRICES: "hunter2" }, /^MODEL_PRICES must be JSON such as/],
  [{ MODEL_PRICES: '{"m":{"hunter2":1}}' }, /^MODEL_PRICES .* any of textIn, /],
  [{ MODEL_PRICES: '{"hunter2":{"textIn":-1}}' }, /^MODEL_PRICES .* dollars from 0/],
  [{ RECORD_CALLS: "true" }, /^RECORD_CALLS must be all, off, or flows' names/],
  [{ RECORD_CALLS: "bank hunter2" }, /^RECORD_CALLS must be/],
  [{ PORT: "x", MAX_CALLS: "y" }, /PORT.*\nMAX_CALLS/],
])("%j is refused by name, and no value is quoted", (env, message) => {
  expect(() => readSettings(env)).toThrow(message);
  expect(() => readSettings(env)).not.toThrow(/hunter2/);
});
