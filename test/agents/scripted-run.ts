import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { readSettings } from "../../src/server/settings.ts";
import { ScriptedModel } from "../../src/testing/index.ts";
import { runtimes } from "../support/runtimes.ts";

export const MODEL_PRICES = JSON.stringify({ scripted: { textIn: 2, textCached: 1, textOut: 10 } });

/** Closed when the test ends, by which time it must have seen just these violations. */
export async function scripted(script, violations = []) {
  const model = await ScriptedModel.start(script);
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual(violations);
  });
  return model;
}

/** A run with no call, on a node with a fake clock, whose agents ask `model`. `node()` starts another. */
export async function scriptedRun(flow, model, input = {}, environment = {}) {
  const cluster = await runtimes(flow);
  const { models } = readSettings({ ...model?.settings, MODEL_PRICES, ...environment });
  const node = () => {
    const it = cluster.node();
    it.runtime.services.models = models;
    return it;
  };
  const first = node();
  const { run } = await first.launch(input);
  return {
    db: cluster.db,
    first,
    node,
    run,
    journal: () => cluster.journal(run),
    snapshot: async () => (await cluster.stored(run)).snapshot,
    usage: () => cluster.db.query("select * from ringfence_usage order by seq, state, input_tokens"),
    /** Decides the request that the run comes to, and gives it. */
    async decide(decision, note = "") {
      await first.quiet();
      const { approval } = run.snapshot;
      const envelope = { id: randomUUID(), source: "operator", reason: "", correlationId: "test" };
      await run.record({
        kind: "decision",
        decision,
        note,
        digest: approval.digest,
        operator: "cook",
        ...envelope,
      });
      return approval;
    },
    /** Once `on` has done all that it can without time passing. */
    async result(on = first) {
      await on.quiet();
      return (await cluster.stored(run)).snapshot.result;
    },
  };
}
