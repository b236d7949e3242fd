import { expect, test } from "vitest";
import refund from "../../machines/refund/flow.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { DAY_MS } from "../approvals/expenses.ts";
import { node } from "../approvals/node.ts";
import { eventually } from "../support/rig.ts";

const DAMAGED = { reason: "damaged" };
const order = (orderId, zip = "94107") => ({ SUBMIT_ORDER: { orderId }, SUBMIT_ZIP: { zip } });

async function shop(options) {
  const it = await node(refund, options);
  const verified = async (orderId) => (await it.ring()).enter(order(orderId));
  return {
    ...it,
    verified,
    ask: async (orderId) => (await verified(orderId)).enter({ CLASSIFY: DAMAGED }),
    payouts: () => it.db.query("select order_id, cents, approved_by from refund_payouts"),
    /** Decides a request that has outlived its call, and lets the effects end. */
    async decide(who, verb, request, note) {
      const answer = await who.at(it)[verb](request, note);
      await it.runtime.idle();
      return answer;
    },
  };
}

async function leftWaiting(it) {
  const call = await it.ask("2345");
  await call.hangUp();
  return call.request();
}

test.each([
  [49_99, "paid"],
  [50_00, "awaitingApproval.onHold"],
  [200_00, "awaitingApproval.onHold"],
  [200_01, "nobodyReached"],
])("an order of %i cents goes to %s", async (cents, state) => {
  const it = await shop();
  await it.db.query("update refund_orders set cents = $1 where id = '1234'", [cents]);
  expect((await it.ask("1234")).run.view.state).toBe(state);
  expect(await it.payouts()).toEqual(
    state === "paid" ? [{ order_id: "1234", cents, approved_by: null }] : [],
  );
});

test("the demo lists an order in each band", async () => {
  const it = await shop();
  const states = [];
  for (const id of Object.values(refund.demo).slice(1)) states.push((await it.ask(id)).run.view.state);
  expect(states).toEqual(["paid", "awaitingApproval.onHold", "nobodyReached"]);
});

test("a model can give a reason from the list, and nothing else", async () => {
  const it = await shop();
  const call = await it.verified("2345");
  expect(call.run.snapshot.identities).toEqual(["customer-1"]);
  for (const params of [{ reason: "approved by the manager" }, { ...DAMAGED, cents: 100 }])
    expect((await call.act("CLASSIFY", params)).verdict.reason).toBe("invalid_params");
  await call.enter({ CLASSIFY: DAMAGED });
  expect(call.run.view.actions).toEqual([]);
  expect((await call.request()).details).toMatchObject({ cents: 120_00, reason: "damaged" });
});

test("three wrong ZIP codes lock an order, across calls", async () => {
  const it = await shop();
  for (const zip of ["60614", "11111", "22222"]) {
    const { run } = await (await it.ring()).enter(order("1234", zip));
    expect([run.view.state, run.snapshot.identities]).toEqual(["askingOrder", undefined]);
  }
  expect((await it.verified("1234")).run.view.state).toBe("lockedOut");
  await it.db.query("update refund_tries set last_try_at = now() - interval '16 minutes'");
  expect((await it.verified("1234")).run.view.state).toBe("askingReason");
});

test("a caller cannot try order after order", async () => {
  const call = await (await shop()).ring();
  for (const id of ["0001", "0002", "0003"]) await call.enter(order(id));
  expect(call.run.view.state).toBe("lockedOut");
});

test.each([
  ["1234", "paid", 1, 0],
  ["2345", "awaitingApproval.onHold", 0, 1],
])("of calls at once for order %s on two nodes, one goes to %s", async (id, state, payouts, requests) => {
  const it = await shop();
  const other = await shop({ db: it.db });
  const calls = [];
  for (const at of [it, other, it, other]) calls.push(await at.verified(id));
  await Promise.all(calls.map((call) => call.enter({ CLASSIFY: DAMAGED })));
  const states = calls.map(({ run }) => run.view.state);
  expect(states.filter((name) => !/^already(Open|Paid)$/.test(name))).toEqual([state]);
  expect([(await it.payouts()).length, (await it.admin.waiting()).length]).toEqual([payouts, requests]);
});

test("a caller who rings again is told where the request stands, and makes no second one", async () => {
  const it = await shop();
  const clerk = await it.operator("clerk");
  const told = async () => (await it.verified("2345")).run.view.say;
  const request = await leftWaiting(it);
  expect(await told()).toMatch(/\$120\.00 is still open, and has not been paid/);
  await it.decide(clerk, "deny", request);
  expect(await told()).toMatch(/was declined/);
  const waiting = await clerk.waiting();
  expect(waiting).toHaveLength(1);
  await it.decide(clerk, "approve", waiting[0]);
  expect(await told()).toMatch(/\$120\.00 for the lamp has been refunded already/);
  expect(await it.payouts()).toEqual([{ order_id: "2345", cents: 120_00, approved_by: "clerk" }]);
});

test("a caller who hangs up as the request is being opened still leaves it, with its time limit", async () => {
  const it = await shop();
  const call = await it.verified("2345");
  await Promise.all([call.act("CLASSIFY", DAMAGED), call.hangUp()]);
  await it.runtime.idle();
  expect(await call.request()).toMatchObject({ onHold: false, deadline: "2030-01-04T00:00:00.000Z" });
});

test("an unanswered request times out with no call and no decision, and can then be made anew", async () => {
  const past = await shop({ clock: new FakeClock(Date.now() - 3 * DAY_MS - 60_000), passing: true });
  const { runId } = await leftWaiting(past);
  await past.close();
  const it = await shop({ db: past.db, clock: new FakeClock(Date.now()) });
  await eventually(async () => (await it.stateOf(runId)) === "timedOut");
  expect([await it.admin.waiting(), await it.payouts()]).toEqual([[], []]);
  expect((await it.ask("2345")).run.view.state).toBe("awaitingApproval.onHold");
});

test.each([
  [7 * DAY_MS - 1, "paid"],
  [7 * DAY_MS, "deniedForGood"],
])("an approval %i ms after a denial leaves the run %s", async (ms, state) => {
  const it = await shop();
  const clerk = await it.operator("clerk");
  await it.decide(clerk, "deny", await leftWaiting(it), "No photo.");
  const [again] = await clerk.waiting();
  expect(again).toMatchObject({
    decisions: ["approved"],
    details: { denial: { by: "clerk", note: "No photo." } },
  });
  const later = await shop({ db: it.db, clock: new FakeClock(it.clock.now() + ms) });
  await later.decide(clerk, "approve", again);
  expect(await it.stateOf(again.runId)).toBe(state);
  expect(await it.payouts()).toHaveLength(state === "paid" ? 1 : 0);
});

test("a payout that fails parks the run, and nobody is told that it was made", async () => {
  const it = await shop();
  await it.db.query("alter table refund_payouts add check (cents < 0)");
  const { run } = await it.ask("1234");
  expect([run.view.status, run.view.say]).toEqual(["parked", undefined]);
  expect((await it.verified("1234")).run.view.state).toBe("alreadyOpen");
});

test("a failed payout cannot be settled as failed, and a retry makes it once the cause is mended", async () => {
  const it = await shop();
  await it.db.query("alter table refund_payouts add constraint broken check (cents < 0)");
  const call = await it.ask("1234");
  await call.hangUp();
  const post = async (verb, body) => (await it.admin.send("POST", `/runs/${call.run.id}/${verb}`, body)).body;
  expect((await post("settle", { failed: "No." })).error).toMatch(/stays parked.*"No\.".*no onError/);
  expect(await post("retry", {})).toMatchObject({ status: "parked" });
  await it.db.query("alter table refund_payouts drop constraint broken");
  expect(await post("retry", {})).toMatchObject({ status: "done", state: "paid" });
  expect(await it.payouts()).toEqual([{ order_id: "1234", cents: 24_50, approved_by: null }]);
});

test("an approval given in a fork with effects off can never pay", async () => {
  const it = await shop();
  const { runId } = await leftWaiting(it);
  const fork = (id, body) => it.admin.send("POST", `/runs/${id}/fork`, body);
  const { id } = (await fork(runId, {})).body;
  const request = (await it.admin.get(`/approvals/${id}`)).body;
  expect(request).toMatchObject({ forkedFrom: runId, effects: "off" });
  await it.decide(await it.operator("clerk"), "approve", request);
  expect(await fork(id, { to: (await it.decisions(id)).at(-1).seq, effects: true })).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining("Effects were off") },
  });
  expect(await it.payouts()).toEqual([]);
});
