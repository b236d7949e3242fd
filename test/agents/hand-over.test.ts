import { expect, test } from "vitest";
import first from "../../machines/refund/earlier/1.ts";
import refund from "../../machines/refund/flow.ts";
import { fileSource } from "../../src/cli/export-file.ts";
import { recordsOf } from "../../src/store/run-source.ts";
import { addOperator, node } from "../approvals/node.ts";
import { fixture } from "../replay/site.ts";
import { ringfence } from "../support/command.ts";
import { eventually, rig } from "../support/rig.ts";
import { MODEL_PRICES, scripted } from "./scripted-run.ts";

const SUMMARY = "The caller says that the lamp came damaged.";
const WRITTEN = { json: { summary: SUMMARY }, usage: { input: 100, output: 10 } };
const FACTS = { orderId: "2345", customerId: "customer-1", item: "lamp", cents: 120_00, reason: "damaged" };
const payouts = (db) => db.query("select approved_by from refund_payouts");

async function asking(it) {
  const call = await (await it.ring()).enter({
    SUBMIT_ORDER: { orderId: "2345" },
    SUBMIT_ZIP: { zip: "94107" },
  });
  await call.act("CLASSIFY", { reason: "damaged" });
  await eventually(() => call.run.snapshot.approval);
  return call;
}

test("the caller holds as ever, and the approver gets the summary as a model's words", async () => {
  const model = await scripted([{ ...WRITTEN, held: true }]);
  const it = await rig(refund, "twilio", { ...model.settings, MODEL_PRICES });
  const clerk = await addOperator(it.server, "clerk", ["approve", "view"]);
  const call = await it.answered();
  await call.keyIn("2345#");
  await call.keyIn("94107#");
  await call.press("1#");
  const holding = () => call.said().filter((text) => text.includes("needs approval"));
  await call.playUntil(() => holding().length > 0 && !call.phone.playing);
  const [before] = await clerk.waiting();
  expect(before.details).toEqual(FACTS);
  expect((await model.request()).input).toEqual({
    item: "lamp",
    amount: "$120.00",
    reason: "damaged",
    earlierRequestExpired: false,
    wrongTriesAtVerifying: 0,
  });

  model.release();
  await it.server.runtime.idle();
  const [after] = await clerk.waiting();
  expect(after.details).toEqual({ ...FACTS, "summary (a model's words, not checked)": SUMMARY });
  expect(after.deadline).toBe(before.deadline);
  expect([(await clerk.approve(before)).status, await payouts(it.db)]).toEqual([409, []]);
  expect((await clerk.approve(after)).status).toBe(200);
  await call.over();
  expect(holding()).toHaveLength(1);
  expect(call.said().join()).not.toContain(SUMMARY);
  expect(await payouts(it.db)).toEqual([{ approved_by: "clerk" }]);
  const booked = await it.db.query("select seq, state, micros from ringfence_usage where kind = 'agent'");
  const opened = (await call.journal()).find(({ entered }) => entered.includes("awaitingApproval.onHold"));
  expect(booked).toEqual([{ seq: opened.seq, state: "awaitingApproval.onHold", micros: 300 }]);
  const { body } = await clerk.get(`/runs/${after.runId}/timeline`);
  expect(body.steps.find(({ seq }) => seq === opened.seq).cost.dollars).toBeGreaterThanOrEqual(0.0003);
  const { states } = (await clerk.get("/insight/refund")).body;
  expect(states.find(({ state }) => state === booked[0].state).cost.dollars).toBeGreaterThanOrEqual(0.0003);
  it.expectNoViolations();
});

test("a decision does not wait for a slow model, and ends its request", async () => {
  const model = await scripted([{ ...WRITTEN, held: true }]);
  const it = await node(refund, { env: model.settings });
  const call = await asking(it);
  const request = await model.request();
  expect(call.run.view.working).toBe(false);
  await (await it.operator("clerk")).approve(await call.request());
  await model.until(() => request.aborted);
  await it.runtime.idle();
  expect(call.run.view.state).toBe("paid");
});

test.each([
  ["no model", undefined, "Set AGENT_MODEL"],
  ["a failing model", [{ malformed: true }, { malformed: true }], "no usable answer"],
])("with %s the request stays as it was, and the log says why", async (_, script, why) => {
  const it = await node(refund, { env: script && (await scripted(script)).settings });
  const call = await asking(it);
  const request = await call.request();
  await it.runtime.idle();
  expect([request.details, await call.request()]).toEqual([FACTS, request]);
  expect(it.logged.join()).toContain(why);
});

test("a request of version 1 is approved under the digest that it had", async () => {
  const old = await node(first);
  const call = await asking(old);
  await call.hangUp();
  const request = await call.request();
  await old.close();

  const it = await node(refund, { db: old.db });
  expect((await (await it.operator("clerk")).approve(request)).status).toBe(200);
  await it.runtime.idle();
  expect([await it.stateOf(request.runId), await payouts(it.db)]).toEqual([
    "paid",
    [{ approved_by: "clerk" }],
  ]);
});

test("a stored run of version 1 replays", async () => {
  const file = fixture("format-2/refund-1.jsonl");
  const [{ id, seq }] = await Array.fromAsync(recordsOf(fileSource(file), {}));
  const { code, stdout } = await ringfence(["replay", id, "--from", file, "--json"]);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { version: 1, checked: seq, unhashed: 0 }]);
});
