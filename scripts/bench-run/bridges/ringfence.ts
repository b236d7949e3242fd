import { type Clock, systemClock } from "../../../src/host/clock.ts";
import { startServer } from "../../../src/server/server.ts";
import { readSettings } from "../../../src/server/settings.ts";
import { warmLocalEngine } from "../../../src/server/warm.ts";
import codeFlow from "./code-flow.ts";
import { API_KEY, announce, order, PUBLIC_URL, TWILIO } from "./contract.ts";
import flow from "./flow.ts";

const { modelUrl, databaseUrl, speed, local } = order();
const began = systemClock.now();
const hurried: Clock = {
  now: () => Math.round(began + performance.now() * speed),
  after: (ms, callback) => systemClock.after(ms / speed, callback),
};
// Nothing is meant to be asked of these two, and the model's stand-in would refuse it.
const nowhere = new URL(modelUrl.replace("ws", "http")).origin;

const settings = readSettings({
  PORT: "0",
  MAX_CALLS: "5000",
  PUBLIC_URL,
  DATABASE_URL: databaseUrl,
  SPEAKER: "local",
  VOICE_MODEL: local ? "local" : "openai",
  OPENAI_API_KEY: API_KEY,
  OPENAI_BASE_URL: nowhere,
  OPENAI_REALTIME_URL: modelUrl,
  TWILIO_ACCOUNT_SID: TWILIO.accountSid,
  TWILIO_AUTH_TOKEN: TWILIO.authToken,
  TWILIO_API_URL: nowhere,
});
const server = await startServer({
  flow: local ? codeFlow : flow,
  settings,
  clock: speed === 1 ? systemClock : hurried,
});
await warmLocalEngine(server, settings);
const stepCommits: number[] = [];
const { watcher } = server.runtime.services;
if (watcher) {
  const { committed } = watcher;
  watcher.committed = (ms) => {
    stepCommits.push(ms);
    committed(ms);
  };
}
announce(server.url, stepCommits);
