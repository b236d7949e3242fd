import { expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { wrongReplays } from "../../scripts/chaos-run/checks/replays.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { newDatabase } from "../support/databases.ts";
import { liveRun } from "../support/live-run.ts";

async function storedRun() {
  const db = await newDatabase();
  const it = await liveRun(bank, db);
  await it.act("SUBMIT_ID", { id: "123456" });
  await it.keyIn("SUBMIT_PIN", { pin: "4321" });
  await it.act("SELECT_ACCOUNT", { account: "checking" });
  return { ...(await new RunStore(db).load(it.run.id)), journal: await it.journal() };
}

test.each([
  [
    "an altered input",
    (run) => Object.assign(run.journal[1].input.params, { id: "654321" }),
    /diverges at step 2/,
  ],
  ["a missing step", (run) => run.journal.splice(1, 1), /diverges/],
  ["a missing last step", (run) => run.journal.pop(), /were checked/],
  ["a version that is not replayed", (run) => Object.assign(run, { flowVersion: 99 }), /0 were checked/],
  [
    "an altered snapshot",
    (run) => Object.assign(run.snapshot.context, { account: "savings" }),
    /another snapshot/,
  ],
])("the replay check passes a stored run, and finds %s", async (_what, spoil, problem) => {
  const runs = [await storedRun()];
  expect(wrongReplays({ runs }, bank)).toEqual([]);
  spoil(runs[0]);
  expect(wrongReplays({ runs }, bank).join()).toMatch(problem);
});
