import { defineFlow } from "ringfence";
import { describe, expect, test } from "vitest";
import { apiSource } from "../../src/cli/api-source.ts";
import { lostFact } from "../../src/runtime/streams.ts";
import { databaseSource } from "../../src/store/run-source.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { changedTrip } from "./journals.ts";
import { format1Database, site } from "./site.ts";

const found = async (it, query) => {
  const { code, runs } = await it.api(`?${new URLSearchParams(query)}`);
  expect(code, JSON.stringify(query)).toBe(200);
  return runs.map(({ id }) => id);
};

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("one text finds a run by its id, either number, its call, its identity or its state", async () => {
    const it = await site(changedTrip(), { db: await newDatabase(engine) });
    const booked = await (await it.trip({ from: "+442079460958" })).book();
    await it.clock.advance(1_000);
    const asked = await it.trip({ from: "+15555550177", to: "+15555550199" });
    const { callId } = (await asked.stored()).call;
    const texts = {
      [booked.id]: [
        ...[booked.id, booked.id.slice(0, 10).toUpperCase(), "m1", " booked ", "BOOKED", "+15555550100"],
        ...["020 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958", "011 44 20 7946 0958"],
      ],
      [asked.id]: [
        ...[callId, "choosing", "(555) 555-0177", "555.555.0177", "1-555-555-0177", "555-0199"],
        ...["tel:+1-555-555-0177", "\u202a+1 555\u2011555\u20110177\u202c"],
      ],
    };
    for (const [id, all] of Object.entries(texts))
      for (const q of all) expect(await found(it, { q }), q).toEqual([id]);
    for (const q of ["book", "m", "+25555550177", "(444) 555-0177", "%", "_ooked", "'", "\0", "\\", "-", ","])
      expect(await found(it, { q }), q).toEqual([]);
    expect(await found(it, { q: " " })).toEqual([asked.id, booked.id]);
    expect(await found(it, { q: "booked", status: "active" })).toEqual([]);
  });
});

test("a state is found whole or by its last part, in any region, in and after a call, a page at a time", async () => {
  const region = (name) => ({ initial: name, states: { [name]: {} } });
  const machine = { type: "parallel", states: { talk: region("askingName"), watch: region("idle") } };
  const it = await site(defineFlow({ name: "both", machine }));
  const ids = [];
  for (const ends of [true, false, true, false, true]) {
    const call = await it.trip();
    if (ends) await call.hangUp();
    ids.unshift(call.id);
    await it.clock.advance(1);
  }
  for (const q of ["askingname", "talk.askingName", "idle", "talk.askingName,watch.idle"])
    expect(await found(it, { q }), q).toEqual(ids);
  for (const q of ["Name", "watch.askingName"]) expect(await found(it, { q }), q).toEqual([]);
  const { runs, next } = await it.api("?q=idle&limit=2");
  expect(runs.map(({ id }) => id)).toEqual(ids.slice(0, 2));
  expect(await found(it, { q: "idle", before: next })).toEqual(ids.slice(2));
});

test("a run is live while its caller is on the line, with or without a stream", async () => {
  const it = await site();
  const [talking, reconnecting, left] = [await it.trip(), await it.trip({ from: "\0" }), await it.trip()];
  await it.runtime.use(reconnecting.id, (run) => run.record(lostFact(0, "carrier", "It closed.")));
  await left.choose();
  await left.agree();
  await left.hangUp();
  const fork = await it.api(`/${left.id}/fork`, { to: 1 });
  const live = { [talking.id]: true, [reconnecting.id]: true, [left.id]: false, [fork.id]: false };

  const { runs } = await it.api("");
  expect(Object.fromEntries(runs.map((run) => [run.id, run.live]))).toEqual(live);
  for (const run of runs) expect((await it.api(`/${run.id}/timeline`)).run).toEqual(run);
  expect((await found(it, { live: true })).sort()).toEqual([talking.id, reconnecting.id].sort());
  expect((await found(it, { live: false })).sort()).toEqual([left.id, fork.id].sort());
  expect(await it.api("?live=maybe")).toEqual({ code: 400, error: "live must be true or false." });
});

test("a call that the first release left open is found by its state, and is not live", async () => {
  const it = await site(changedTrip(), await format1Database());
  const [run] = (await it.api("?status=active")).runs;
  expect(await found(it, { q: "transferring", status: "active" })).toEqual([run.id]);
  expect([run.live, (await it.api(`/${run.id}/timeline`)).run.live]).toEqual([false, false]);
});

test("a command lists the same through a server as from the database", async () => {
  const it = await site();
  await it.trip();
  const through = apiSource(async (path) => (await it.request(path.slice("/runs".length))).json());
  expect(await through.list({}, { limit: 5 })).toEqual(await databaseSource(it.db).list({}, { limit: 5 }));
});
