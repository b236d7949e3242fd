import { DeclinedError, effect, lookup, offer, request } from "ringfence";
import { expect, test, vi } from "vitest";
import { replay } from "../../src/core/replay.ts";
import { liveRun } from "../support/live-run.ts";
import { agendaFlow, city, dine, EARLY, fly, LATE } from "./counter.ts";

const es = {
  "I will book {flight}.": "Reservo {flight}.",
  "I will seat {guests} in the {room}.": "{guests} en {room}.",
};

async function flying(run, write = fly.request.write) {
  const flight = offer(lookup({ description: "Flights", params: { city }, run }), {
    say: "{name}, {city}",
    expiresMs: 60_000,
  });
  const requests = { fly: request({ ...fly.request, fields: { city, flight }, write }), dine };
  const flow = agendaFlow(requests, { translations: { es }, migrations: ["create table seats (name text)"] });
  const live = await liveRun(flow);
  await live.act("SIGN_IN", { who: "ann" });
  const reaches = (state) =>
    vi.waitFor(
      async () => {
        await live.clock.advance(1_000);
        expect(live.run.view.state).toBe(state);
      },
      { timeout: 20_000, interval: 5 },
    );
  const asked = live.act("FLY", { city: "Paris" });
  return { ...live, flow, asked, reaches };
}

test.each([
  ["throws", () => Promise.reject(new Error("Down."))],
  ["hangs", () => new Promise(() => {})],
  [
    "tries to write",
    (_, { db }) => db.query("insert into seats values ('x') returning name, 'Paris' as city"),
  ],
  ["gives no list", () => EARLY],
  ["gives a row that cannot be said", () => [{ name: "early" }]],
])("a look-up that %s ends the request, and neither parks the run nor writes", async (_, find) => {
  const { run, db, asked, reaches } = await flying(find);
  await reaches("serving.anythingElse");
  await asked;
  expect(run.view.status).toBe("active");
  expect(await db.query("select from seats")).toEqual([]);
});

test("only the first fifty rows are kept", async () => {
  const rows = Array.from({ length: 80 }, (_, at) => ({ ...EARLY, name: `number ${at}` }));
  const { context } = await (await flying(() => rows)).asked;
  expect(Object.keys(context.agenda[0].fields.flight.offers)).toHaveLength(50);
});

test("a journal with offers, an expiry, a change of language, a decline and a plan replays with no look-up", async () => {
  const find = vi.fn(() => [EARLY, LATE]);
  const write = vi.fn().mockRejectedValueOnce(new DeclinedError("It is full."));
  const live = await flying(find, effect(write));
  const choose = (at) =>
    live.act("FLY", { flight: Object.keys(live.run.view.context.agenda[0].fields.flight.offers)[at] });
  await live.asked;
  await choose(0);
  await live.act("DINE", { guests: 2, room: "hall" });
  await live.clock.advance(60_000);
  await vi.waitFor(() =>
    expect([find.mock.calls.length, live.run.view.state]).toEqual([2, "serving.readingBack"]),
  );
  await live.act("call.change_language");
  await live.consent("AGREE_TO_PLAN");
  await live.reaches("serving.fly.flight");
  await choose(1);
  await live.consent("AGREE_TO_PLAN");
  await live.reaches("serving.anythingElse");

  const entries = await live.journal();
  const replayed = replay([live.flow], { flow: "counter", flowVersion: 1 }, entries);
  expect([replayed.divergence, replayed.checked]).toEqual([undefined, entries.length]);
  expect(replayed.snapshot.locale).toBe("es");
  expect([find.mock.calls.length, write.mock.calls.map(([input]) => input.flight)]).toEqual([
    3,
    [EARLY, LATE],
  ]);
});
