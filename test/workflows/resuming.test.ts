import { defineFlow, effect } from "ringfence";
import { expect, test } from "vitest";
import review from "../../machines/recipe-review/flow.ts";
import { fork } from "../../src/runtime/forking.ts";
import { resumeEffects } from "../../src/runtime/takeover.ts";
import { databaseSource } from "../../src/store/run-source.ts";
import { scripted, scriptedRun } from "../agents/scripted-run.ts";
import { runtimes } from "../support/runtimes.ts";

test("a write that is taken up in the pause before its last attempt keeps the pause and the attempt", async () => {
  const attempts = [];
  const pay = effect(
    (_, { attempt }) => {
      if (attempts.push(attempt) === 1) throw new Error("Busy.");
    },
    { retry: { attempts: 2, delayMs: 50_000, when: () => true } },
  );
  const states = {
    paying: { invoke: { src: "pay", onDone: "paid", onError: "paid" } },
    paid: { type: "final" },
  };
  const cluster = await runtimes(
    defineFlow({ name: "pay", calls: false, effects: { pay }, machine: { initial: "paying", states } }),
  );
  const [first, second] = [cluster.node(), cluster.node()];
  const { run } = await first.launch();
  await first.quiet();
  first.kill();

  await second.runtime.use(run.id, (taken) => resumeEffects(taken, new Set()));
  await second.pass(49_000);
  expect(attempts).toEqual([1]);
  await second.pass(1_000);
  expect([attempts, (await cluster.stored(run)).status]).toEqual([[1, 2], "done"]);
});

test("a fork with effects off parks at an agent whose answer was not recorded", async () => {
  const model = await scripted([{ text: "", held: true }]);
  const { first, run, db } = await scriptedRun(review, model, { wish: "lunch" });
  await model.request(0);
  const source = databaseSource(db);
  const { id } = await fork(first.runtime, await source.record(run.id), {
    to: 1,
    effects: false,
    operator: "test",
  });

  await expect.poll(async () => (await source.record(id)).status, { timeout: 20_000 }).toBe("parked");
  expect(model.requests).toHaveLength(1);
  first.kill();
});
