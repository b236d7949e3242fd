import * as fc from "fast-check";
import { expect, test } from "vitest";
import clinic from "../../machines/clinic/flow.ts";
import { pureRun } from "../support/pure-run.ts";
import { hostileCaller } from "./hostile-caller.ts";
import { requests, travel } from "./travel.ts";
import { watchRules } from "./watch-rules.ts";

const RUNS = Number(process.env.FORMS_RUNS ?? 60);
const STEPS = 70;
const MONDAY = Date.parse("2026-03-02T18:00:00Z");

const CLINIC = {
  verifies: "findPatient",
  readBacks: {
    book: "I will book your {service} for {slot}.",
    move: "I will move {appointment} to {slot}.",
    cancel: "I will cancel {appointment}.",
  },
  answers: {
    name: ["Jane Doe", "Juan Pérez"],
    birthDate: ["1985-03-04", "1970-11-23"],
    service: ["check-up", "vaccination"],
    day: ["2026-03-05", "2026-03-06"],
    time: ["10:00", "14:30"],
  },
  outputs: {
    findPatient: ({ name }) => ({ "Jane Doe": "1", "Juan Pérez": "2" })[name] ?? "",
    slot: ({ day }) => ["10:00", "11:00", "14:30", "15:00"].map((time) => ({ day, time })),
    appointment: () =>
      [1, 2].map((id) => ({ id, service: "check-up", day: `2026-04-0${id}`, time: "09:00" })),
  },
};

const TRAVEL = {
  verifies: "verify",
  readBacks: Object.fromEntries(Object.entries(requests).map(([kind, it]) => [kind, it.request.readBack])),
  answers: {
    id: ["1111", "2222"],
    city: ["Paris", "Rome"],
    mail: ["jo@example.com", "al@example.com", "none"],
    payee: ["Ana Ruiz", "Anna Ruis", "Jonn Reed", "Mei Wong"],
    sum: [5, 40, 700],
    number: ["415 555 2671", "415", "555 2671", "none"],
    guests: [2, 3],
    room: ["garden", "hall"],
  },
  outputs: {
    verify: ({ id }) => (/^(1111|2222)$/.test(id) ? id : ""),
    flight: ({ city }) => ["early", "late", "night"].map((name, at) => ({ name, city, price: 100 + at })),
    seat: ({ flight }) => ["A", "B"].map((letter) => ({ place: `${flight.name} ${letter}` })),
  },
};

test.each([
  ["clinic", clinic, CLINIC],
  ["a flow with every piece", travel, TRAVEL],
])("whatever a model sends, %s writes only what was offered, heard and agreed to", async (_, flow, world) => {
  const counts = { writes: 0, offers: 0, plans: 0 };
  const rolls = fc.array(fc.noBias(fc.nat(1e6)), { minLength: STEPS * 12, maxLength: STEPS * 12 });
  const holds = fc.property(fc.noShrink(rolls), (numbers) => {
    let used = 0;
    const roll = (below) => numbers[used++ % numbers.length] % Math.max(1, below);
    const [run, next, check] = [
      pureRun(flow),
      hostileCaller(flow, world, roll),
      watchRules(flow, world, counts),
    ];
    const trail = [];
    let at = MONDAY;
    const goesOn = ({ status, effects }) => status === "active" || Object.keys(effects).length > 0;
    while (trail.length < STEPS && goesOn(run.snapshot)) {
      const [before, input] = [{ snapshot: run.snapshot, view: run.view }, next(run)];
      // Now and then much time passes, and the timers that fell due in it come late.
      at += roll(25) === 0 ? 400_000 : 1_000;
      run.send({ ...input, at });
      trail.push(`${before.view.state} ${JSON.stringify(input)} ${run.last.verdict.reason ?? ""}`);
      try {
        check({ ...input, at }, before, run);
      } catch (error) {
        throw new Error(`${error.message}\n${trail.join("\n")}`);
      }
    }
  });
  // The trail says more than the numbers behind it.
  await fc.assert(holds, { seed: 5, numRuns: RUNS }).catch((error) => Promise.reject(error.cause ?? error));
  expect(counts.writes).toBeGreaterThan(RUNS);
  expect(counts.offers).toBeGreaterThan(RUNS / 6);
  expect(counts.plans).toBeGreaterThan(RUNS / 20);
});
