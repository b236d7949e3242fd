import { defineFlow, hangUp } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { pureRun } from "../support/pure-run.ts";
import expenses, { DAY_MS } from "./expenses.ts";

function claimed(cents = "80") {
  const run = pureRun(expenses);
  run.act("CLAIM", { cents, purpose: "a taxi" });
  return run;
}

const decide = (run, decision, operator = "first", more = {}) =>
  run.send({
    kind: "decision",
    source: "operator",
    decision,
    operator,
    note: "",
    digest: run.snapshot.approval?.digest,
    ...more,
  }).verdict;

const fire = (run, index = 0) =>
  run.send({ kind: "timer", source: "timer", key: Object.keys(run.snapshot.timers).at(index) });

const flowWith = (machine) =>
  defineFlow({ name: "tiny", context: { count: 0 }, actions: { GO: {} }, machine });
const WAITS = { meta: { approval: { title: "Go on" } }, on: { "operator.approved": "#end" } };
const END = { id: "end", type: "final" };

test("a waiting state shows its title and the named fields, and no others", () => {
  const run = claimed();
  expect(run.snapshot.approval).toEqual({
    state: "waiting",
    title: "Pay $80.00 for a taxi",
    details: { cents: 8000, purpose: "a taxi" },
    decisions: ["approved", "denied"],
    permission: "approve",
    since: 1000,
    deadline: 1000 + 2 * DAY_MS,
    nonce: expect.any(String),
    digest: expect.stringMatching(/^[0-9a-f]{64}$/),
  });
  expect(run.view.awaitsOperator).toBe(true);
});

test("the digest outlasts a change to what is not shown, a refusal and the hang-up", () => {
  const run = claimed();
  const { approval } = run.snapshot;
  run.act("CHAT");
  expect(run.snapshot.context.chats).toBe(1);
  run.act("AMEND", { cents: "80" });
  decide(run, "approved", "first", { digest: "0".repeat(64) });
  run.hangUp();
  expect(run.snapshot.approval).toEqual(approval);
});

test("a change to what is shown makes the old digest stale, even once it is changed back", () => {
  const run = claimed();
  const { digest, deadline } = run.snapshot.approval;
  for (const cents of ["900", "80"]) {
    run.act("AMEND", { cents });
    expect(decide(run, "denied", "first", { digest })).toMatchObject({ reason: "stale" });
  }
  expect([run.state, run.snapshot.approval.deadline]).toEqual(["waiting", deadline]);
});

test("requests that read the same have different digests, in two runs or within one millisecond", () => {
  const [one, other] = [pureRun(expenses), pureRun(expenses)];
  const digests = [one, other].flatMap((run, index) =>
    [
      ["CLAIM", { cents: "80", purpose: "a taxi" }],
      ["AMEND", { cents: "90" }],
      ["AMEND", { cents: "80" }],
    ].map(
      ([action, params]) =>
        run.act(action, params, { at: 1, correlationId: `${index}` }).snapshot.approval.digest,
    ),
  );
  expect(new Set(digests).size).toBe(6);
});

test("a guard can ask for two operators, and each decision spends its digest", () => {
  const run = claimed();
  const { digest } = run.snapshot.approval;
  expect(decide(run, "approved")).toEqual({ accepted: true });
  expect(decide(run, "approved", "second", { digest })).toMatchObject({ reason: "stale" });
  expect(decide(run, "approved")).toMatchObject({
    reason: "guard_refused",
    hint: "first has approved a taxi already. It needs someone else.",
  });
  expect(decide(run, "approved", "second")).toEqual({ accepted: true });
  expect([run.state, run.snapshot.approval, run.snapshot.timers]).toEqual(["paid", undefined, {}]);
  expect(decide(run, "denied", "third", { digest })).toMatchObject({ reason: "stale" });
});

test("a decision that the state does not take, or that lacks its permission, is refused", () => {
  const run = claimed("5000");
  decide(run, "approved");
  decide(run, "approved", "second");
  expect(decide(run, "denied")).toMatchObject({ hint: "This request can only be approved." });
  expect(decide(run, "approved", "third", { permissions: ["approve"] })).toMatchObject({
    hint: 'third lacks the permission "finance".',
  });
  expect(run.state).toBe("large");
});

test("a hang-up keeps the request and its timer, although the flow does not take call.ended", () => {
  const run = claimed();
  const { timers } = run.snapshot;
  run.hangUp();
  expect(run.snapshot).toMatchObject({ status: "active", timers });
  fire(run);
  expect([run.state, run.snapshot.approval]).toEqual(["timedOut", undefined]);
});

test("a request with no time limit keeps its run alive after the call", () => {
  const run = pureRun(flowWith({ initial: "waits", states: { waits: WAITS, end: END } }));
  run.hangUp();
  expect([run.snapshot.status, run.snapshot.approval.deadline]).toEqual(["active", undefined]);
  expect(decide(run, "approved").accepted).toBe(true);
});

test("the deadline is the timer that ends the wait, not a reminder or the end of a hold", () => {
  const waits = {
    ...WAITS,
    after: { 10: { actions: assign({ count: 1 }) }, 900: "end" },
    initial: "onHold",
    states: { onHold: { after: { 20: "afterCall" } }, afterCall: { entry: hangUp() } },
  };
  const run = pureRun(flowWith({ initial: "waits", states: { waits, end: END } }));
  const { approval } = run.snapshot;
  expect(approval.deadline).toBe(900);
  fire(run, -1);
  expect([run.state, run.snapshot.approval]).toEqual(["waits.afterCall", approval]);
});

test("neither a model nor a caller's repair can decide or withdraw a request", () => {
  const run = claimed();
  expect(run.act("operator.approved", { operator: "first" }).verdict.reason).toBe("unknown_action");
  for (const repair of ["call.cancel", "call.start_over"])
    expect(run.act(repair).verdict.accepted).toBe(false);
  expect([run.state, run.snapshot.context.first]).toEqual(["waiting", ""]);
});

test("a step that would put two requests at once is refused", () => {
  const both = { type: "parallel", states: { left: WAITS, right: WAITS } };
  const run = pureRun(
    flowWith({ initial: "start", states: { start: { on: { GO: "both" } }, both, end: END } }),
  );
  expect(run.act("GO").verdict).toMatchObject({
    reason: "flow_error",
    hint: expect.stringContaining("both.left and both.right both wait for an operator"),
  });
  expect(run.state).toBe("start");
});

test.each([
  [{ title: "Pay {sum}" }, WAITS.on, /\{sum\} is not a context field/],
  [{ title: "Pay", show: ["sum"] }, WAITS.on, /"sum" is not a context field/],
  [{ title: " " }, WAITS.on, /approval\.title/],
  [{ title: "Pay", permission: "Big Spender" }, WAITS.on, /lower-case letters, digits and dashes/],
  [{ title: "Pay" }, { GO: "end" }, /takes neither operator.approved nor operator.denied/],
  [{ title: "Pay" }, { ...WAITS.on, "operator.rejected": "end" }, /operator\.rejected/],
])("the approval %j, taking %j, does not load", (approval, on, problem) => {
  expect(() =>
    flowWith({ initial: "waits", states: { waits: { meta: { approval }, on }, end: END } }),
  ).toThrow(problem);
});
