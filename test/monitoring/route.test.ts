import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { sampleLag } from "../../src/server/monitoring/node-metrics.ts";
import { DatabaseAwayError } from "../../src/store/database.ts";
import { addOperator, client, node } from "../approvals/node.ts";
import { newDatabase } from "../support/databases.ts";
import { eventually } from "../support/rig.ts";
import { desk } from "./desk.ts";
import { askForMetrics, samplesIn, scrape } from "./scrape.ts";

const METRICS_TOKEN = "a-token-for-the-scraper";

test("with no token, even on loopback, the answer says how to scrape", async () => {
  const response = await askForMetrics(await node(desk));
  expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  expect((await response.json()).error).toMatch(/Set METRICS_TOKEN.*authorization\.credentials/);
});

test("the right to view opens the metrics, and METRICS_TOKEN opens nothing else", async () => {
  const server = await node(desk, { env: { METRICS_TOKEN } });
  const viewer = await addOperator(server, "viewer", ["view"]);
  const clerk = await addOperator(server, "clerk", ["approve"]);
  const tokens = [METRICS_TOKEN, server.adminToken, viewer.token, clerk.token, "wrong"];
  const responses = await Promise.all(tokens.map((token) => askForMetrics(server, token)));
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 200, 403, 401]);
  expect(responses[0].headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
  expect((await client(server, METRICS_TOKEN).get("/runs")).status).toBe(401);
});

test("with the database away, the scraper's token still gets the metrics, which say so", async () => {
  const db = await newDatabase();
  let away = false;
  const failing = (target) =>
    new Proxy(target, {
      get(_, name) {
        if (name === "reserved") return (ms) => failing(target.reserved(ms));
        if (name === "query" && away) return () => Promise.reject(new DatabaseAwayError("It is away."));
        return typeof target[name] === "function" ? target[name].bind(target) : target[name];
      },
    });
  const server = await node(desk, { db: failing(db), env: { METRICS_TOKEN } });
  const viewer = await addOperator(server, "viewer", ["view"]);
  const up = async () =>
    samplesIn(await (await askForMetrics(server, METRICS_TOKEN)).text()).by("database_up");
  expect(await up()).toEqual({ "": 1 });
  away = true;
  expect(await up()).toEqual({ "": 0 });
  expect((await askForMetrics(server, viewer.token)).status).toBe(503);
  away = false;
});

test("the manual lists exactly the metrics that are served, and the lag is being sampled", async () => {
  const server = await node(desk);
  await eventually(async () => (await scrape(server)).sum("event_loop_lag_seconds_count") > 0);
  const served = [...(await scrape(server)).text.matchAll(/^# TYPE ringfence_(\w+) (\w+)$/gm)];
  const manual = readFileSync(new URL("../../docs/monitoring.md", import.meta.url), "utf8");
  const listed = [...manual.matchAll(/^\| `(\w+)` \| (counter|gauge|histogram) \|/gm)];
  const names = (found) => found.map(([, name, type]) => `${name} ${type}`).sort();
  expect(names(listed)).toEqual(names(served));
});

test("lag is how much later than planned a timer fires", () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const lags = [];
  const stop = sampleLag({ eventLoopLag: (_, seconds) => lags.push(seconds) });
  for (const at of [100, 450, 550]) {
    now.mockReturnValue(at);
    vi.advanceTimersToNextTimer();
  }
  stop();
  expect([lags, vi.getTimerCount()]).toEqual([[0, 0.25, 0], 0]);
});
