import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Bridge } from "../../scripts/bench-run/bridge.ts";
import { BRIDGES } from "../../scripts/bench-run/bridges/contract.ts";
import { allowedCores } from "../../scripts/bench-run/cores.ts";
import { atLeast, atMost, table } from "../../scripts/bench-run/findings.ts";
import {
  ResponseEvents,
  transcribed,
  turnEnded,
  written,
} from "../../scripts/bench-run/load/model-events.ts";
import { CALLER_SPEECH } from "../../scripts/bench-run/load/sound.ts";
import { Track } from "../../scripts/bench-run/load/track.ts";
import { responses } from "../../scripts/bench-run/parts/responses.ts";
import { percentile } from "../../scripts/bench-run/statistics.ts";
import { PostgresCluster } from "../../scripts/postgres-cluster.ts";
import { systemClock } from "../../src/host/clock.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { eventSchemas } from "../../src/testing/realtime/connection.ts";

// These run the benchmark's parts for what they count. They assert no time.
const site = { folder: mkdtempSync(join(tmpdir(), "ringfence-bench-")), progress() {} };
beforeAll(async () => {
  const cluster = await PostgresCluster.create({ fsync: false });
  site.databaseUrl = `${cluster.url}/postgres`;
  return () => cluster.close();
});
afterAll(() => rmSync(site.folder, { recursive: true }));

test.each(BRIDGES)(
  "the %s bridge carries every byte both ways, and answers a tool call",
  { timeout: 120_000 },
  async (name) => {
    await using bridge = await Bridge.start(name, site, { turns: ["plain", "action"] });
    const { turns, tools } = await bridge.load.sample(async () => {
      await bridge.raiseTo(2);
      await bridge.finish(1);
    });
    expect(new Set(turns.map(({ kind, responses }) => `${kind} ${responses}`))).toEqual(
      new Set(["plain 1", "action 2"]),
    );
    expect(tools).not.toEqual([]);
  },
);

test("the SDK bridge that commits makes one commit for each action", { timeout: 120_000 }, async () => {
  await using bridge = await Bridge.start("sdk", site, { turns: ["action"], commits: true });
  const { tools } = await bridge.load.sample(async () => {
    await bridge.raiseTo(2);
    await bridge.finish(1);
  });
  const db = await openDatabase({ url: bridge.databaseUrl }, systemClock);
  const rows = await db.query("select from bare_commits").finally(() => db.close());
  expect([rows.length, tools.length > 0]).toEqual([tools.length, true]);
});

test.skipIf(allowedCores().length < 2)(
  "the load gets its cores back from a bridge that was kept apart",
  async () => {
    const cores = allowedCores();
    {
      await using bridge = await Bridge.start("relay", site);
      bridge.keepApart({ cores });
      expect(allowedCores()).toEqual([cores[0]]);
    }
    expect(allowedCores()).toEqual(cores);
  },
);

test("a bridge that logs a warning gives no figures, and leaves nothing to the next one", {
  timeout: 120_000,
}, async () => {
  await using first = await Bridge.start("ringfence", site);
  const { phone } = await first.load.place(first.url);
  phone.press("x");
  await expect(first.finish(1)).rejects.toThrow(/bridge logged .*A frame was refused/);

  await using next = await Bridge.start("ringfence", site);
  await next.finish();
  expect(next.databaseUrl).not.toBe(first.databaseUrl);
});

test("a turn takes one model response, and two only for an action that the model then speaks about", {
  timeout: 120_000,
}, async () => {
  expect((await responses(site)).map(({ measured }) => measured)).toEqual(["1", "2", "1", "1"]);
});

test("the load's model sends only events that fit the vendor's types", () => {
  const response = new ResponseEvents();
  const events = [
    ...turnEnded("item_1", 900),
    transcribed("item_1"),
    response.created(),
    ...response.toolCall("take_action", { action: "NEXT" }),
    ...response.speechBegan(),
    ...response.speechEnded(),
  ];
  const texts = [
    ...written(events),
    response.delta("output_audio", "AAAA"),
    response.delta("output_audio_transcript", "Of"),
  ];
  eventSchemas.load();
  expect(
    texts.flatMap((text) => eventSchemas.checkEvent("RealtimeServerEvent", JSON.parse(text)) ?? []),
  ).toEqual([]);
});

test("the load notices audio that is dropped, changed or made up", () => {
  const [first, second] = CALLER_SPEECH;
  const passes = (...pieces) => {
    const track = new Track(vi.fn());
    for (const piece of [first, second]) track.sending(piece);
    return pieces.every((bytes) => track.received(bytes, 0)) && track.empty;
  };
  expect(passes(Buffer.concat([first.bytes, second.bytes.subarray(0, 7)]), second.bytes.subarray(7))).toBe(
    true,
  );
  expect(passes(first.bytes)).toBe(false);
  expect(passes(second.bytes, first.bytes)).toBe(false);
  expect(passes(first.bytes, second.bytes, second.bytes)).toBe(false);
});

test("a figure with no samples misses its target, and the report says so", () => {
  const none = percentile([], 0.99);
  const findings = [
    atMost("a", none, 1, String),
    atLeast("b", none, 1, String),
    atMost("c", percentile([3, 1, 2], 0.5), 2, String),
  ];
  expect(table(findings).split("\n").slice(2)).toEqual([
    "| a | NaN | at most 1 | MISSED |",
    "| b | NaN | at least 1 | MISSED |",
    "| c | 2 | at most 2 | met |",
  ]);
});
