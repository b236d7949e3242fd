import * as fc from "fast-check";
import { defineFlow, saga, text } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { ENGINES } from "../support/databases.ts";
import { act, hangUp, runtimes, unpark } from "../support/runtimes.ts";

const STEPS = ["flight", "hotel", "car"];
const EXPECTED = {
  none: ["booked", ["flight", "hotel", "car"]],
  flight: ["refused", []],
  hotel: ["refused", ["flight", "undo flight"]],
  car: ["refused", ["flight", "hotel", "undo hotel", "undo flight"]],
};

function tripFlow(broken = new Set()) {
  const write =
    (what) =>
    ({ failAt }, { once, key }) =>
      once(async (tx) => {
        await tx.query("insert into deeds (run, what) values ($1, $2)", [key.split(":")[0], what]);
        if (failAt === what || broken.has(what)) throw new Error(`No ${what}.`);
      });
  return defineFlow({
    name: "trip",
    migrations: ["create table deeds (id serial, run text, what text)"],
    context: { failAt: "" },
    actions: { BOOK: { params: { failAt: text() } } },
    effects: { trip: STEPS.reduce((it, name) => it.step(name, write(name), write(`undo ${name}`)), saga()) },
    machine: {
      initial: "idle",
      states: {
        idle: {
          on: { BOOK: { target: "booking", actions: assign({ failAt: ({ event }) => event.failAt }) } },
        },
        booking: {
          invoke: { src: "trip", input: ({ context }) => context, onDone: "booked", onError: "refused" },
        },
        booked: {},
        refused: {},
      },
    },
  });
}

async function outcome(all, run) {
  const deeds = await all.db.query("select what from deeds where run = $1 order by id", [run.id]);
  return [(await all.stored(run)).state, deeds.map(({ what }) => what)];
}

/** Each node in turn dies at its boundary, and a last one lives. Gives whether the first did die. */
async function expectWhole(all, failAt, [boundary, ...later]) {
  const first = all.node();
  const { run } = await first.start();
  // The first boundary is before the commit that begins the saga.
  first.killAt(boundary + 1);
  await act(run, "BOOK", { failAt }).catch(() => {});
  await first.quiet();
  for (const count of [...later, Number.POSITIVE_INFINITY]) {
    const next = all.node();
    next.killAt(count);
    await next.recover();
  }
  expect(await outcome(all, run), `failing at ${failAt}, dying at ${boundary}`).toEqual(EXPECTED[failAt]);
  expect(await all.jobs()).toEqual([]);
  return first.dead;
}

test.each(Object.keys(ENGINES))(
  "on %s, a saga is finished or undone exactly once, whichever commit its node dies before or after",
  async (engine) => {
    const all = await runtimes(tripFlow(), engine);
    const boundaries = {};
    for (const failAt of Object.keys(EXPECTED)) {
      for (boundaries[failAt] = 0; await expectWhole(all, failAt, [boundaries[failAt] + 1]); )
        boundaries[failAt] += 1;
    }
    expect(boundaries).toEqual({ none: 13, flight: 5, hotel: 13, car: 21 });
  },
);

test("that holds when the nodes that take it up die too", async () => {
  const all = await runtimes(tripFlow());
  const deaths = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(EXPECTED)), deaths, async (failAt, at) => {
    await expectWhole(all, failAt, at);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an undo that keeps failing parks the run, and an operator's retry undoes the rest", async () => {
  const broken = new Set(["undo hotel"]);
  const all = await runtimes(tripFlow(broken));
  const node = all.node();
  const { run } = await node.start();
  await act(run, "BOOK", { failAt: "car" });
  await hangUp(run);
  await node.quiet();
  for (const ms of [1_000, 2_000, 4_000, 8_000]) await node.pass(ms);
  expect(run.snapshot.status).toBe("parked");
  expect((await all.journal(run)).at(-1).verdict.hint).toBe(
    "The undoing of trip's hotel failed: No undo hotel.",
  );
  expect(await outcome(all, run)).toEqual(["booking", ["flight", "hotel"]]);

  broken.clear();
  const other = all.node();
  await other.runtime.use(run.id, unpark);
  await other.quiet();
  expect([await outcome(all, run), await all.jobs()]).toEqual([EXPECTED.car, []]);
});
