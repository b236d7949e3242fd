import { createHash, randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { decide } from "../../src/server/decide.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import expenses, { DAY_MS } from "./expenses.ts";
import { claim, node } from "./node.ts";

async function office() {
  const it = await node(expenses);
  return { ...it, first: await it.operator("first"), second: await it.operator("second") };
}

/** A request that needs the permission `finance`. */
async function largeClaim(it) {
  const { body } = await it.first.approve(await claim(it, "5000"));
  return (await it.second.approve(body.request)).body;
}

test("a request is shown with its deadline, and whether its caller is holding", async () => {
  const it = await office();
  const call = await (await it.ring()).enter({ CLAIM: { cents: "80", purpose: "a taxi" } });
  const [request] = await it.first.waiting();
  expect(request).toEqual({
    runId: call.run.id,
    flow: "expenses",
    forkedFrom: null,
    effects: "on",
    state: "waiting",
    title: "Pay $80.00 for a taxi",
    details: { cents: 8000, purpose: "a taxi" },
    decisions: ["approved", "denied"],
    permission: "approve",
    digest: call.run.snapshot.approval.digest,
    since: "2030-01-01T00:00:00.000Z",
    deadline: "2030-01-03T00:00:00.000Z",
    onHold: true,
  });
  await call.hangUp();
  expect(await call.request()).toEqual({ ...request, onHold: false });
});

test("pages run oldest first, and lose nothing when a request is decided between them", async () => {
  const it = await office();
  const requests = [];
  for (const purpose of ["one", "two \u0000\ud800", "three", "four"]) {
    requests.push(await claim(it, "80", purpose));
    await it.clock.advance(1);
  }
  const { body: page } = await it.first.get("/approvals?limit=2");
  expect(page.approvals).toEqual(requests.slice(0, 2));
  expect((await it.first.deny(requests[1])).status).toBe(200);
  expect((await it.first.get(`/approvals?limit=2&after=${page.next}`)).body).toEqual({
    approvals: requests.slice(2),
    next: null,
  });
  for (const query of ["limit=0", "limit=201", "after=1", "after=1_x", `after=x_${randomUUID()}`])
    expect((await it.first.get(`/approvals?${query}`)).status).toBe(400);
});

test("a request is found behind thousands that are for someone else", async () => {
  const it = await office();
  const small = await claim(it);
  await it.db.query(
    `insert into ringfence_runs (id, flow, flow_version, status, state, seq, snapshot, started_at, updated_at, approval_since)
     select gen_random_uuid(), flow, flow_version, status, state, seq, snapshot, started_at, updated_at, approval_since
     from ringfence_runs, generate_series(1, 2100) where id = $1`,
    [small.runId],
  );
  await it.clock.advance(1);
  const { runId } = await largeClaim(it);
  const treasurer = await it.operator("treasurer", ["finance"]);
  const { body: page } = await treasurer.get("/approvals");
  expect(page.approvals).toEqual([]);
  expect((await treasurer.get(`/approvals?after=${page.next}`)).body).toMatchObject({
    approvals: [{ runId }],
    next: null,
  });
});

test("a fork's request is left out of the list, and marked when it is asked for", async () => {
  const it = await office();
  const [real, fork] = [await claim(it), await claim(it)];
  await it.db.query("update ringfence_runs set forked_from = $1 where id = $2", [real.runId, fork.runId]);
  expect(await it.first.waiting()).toEqual([real]);
  expect((await it.first.get(`/approvals/${fork.runId}`)).body.forkedFrom).toBe(real.runId);
});

test("a request is seen with view or its own permission, and decided only with the latter", async () => {
  const it = await office();
  const { runId, request: hidden } = await largeClaim(it);
  const [auditor, treasurer] = [
    await it.operator("auditor", ["view"]),
    await it.operator("treasurer", ["finance"]),
  ];
  expect([hidden, await it.first.waiting()]).toEqual([null, []]);
  expect((await it.first.get(`/approvals/${runId}`)).status).toBe(403);
  const [request] = await auditor.waiting();
  expect(await treasurer.waiting()).toEqual([request]);

  for (const [who, error] of [
    [it.first, /^first lacks the permission "finance"/],
    [auditor, /^auditor lacks the permission "finance"/],
    [it.admin, /a decision needs a name.*ringfence operators add/],
  ]) {
    expect(await who.approve(request)).toEqual({
      status: 403,
      body: { error: expect.stringMatching(error) },
    });
  }
  expect((await auditor.approve({ runId, digest: "0".repeat(64) })).status).toBe(403);
  expect(await it.decisions(runId)).toHaveLength(2);
  expect(await treasurer.deny(request)).toMatchObject({ status: 422, body: { reason: "not_allowed_here" } });
  expect(await treasurer.approve(request)).toMatchObject({
    status: 200,
    body: { state: "paid", status: "done" },
  });
});

test("the journal has who decided, their note, and what they were shown, from which the digest follows", async () => {
  const it = await office();
  const request = await claim(it);
  await it.first.deny({ ...request, digest: request.digest.slice(0, 12).toUpperCase() }, "No receipt.");
  const [{ input, verdict }] = await it.decisions(request.runId);
  expect(verdict).toEqual({ accepted: true });
  expect(input).toMatchObject({
    decision: "denied",
    operator: "first",
    permissions: ["approve"],
    note: "No receipt.",
    digest: request.digest,
    shown: { title: request.title, details: request.details },
  });
  const keys = [...Object.keys(input.shown), ...Object.keys(input.shown.details)].sort();
  expect(createHash("sha256").update(JSON.stringify(input.shown, keys)).digest("hex")).toBe(request.digest);
});

test("a stale decision is journalled, changes nothing, and is answered with the present request", async () => {
  const it = await office();
  const call = await (await it.ring()).enter({ CLAIM: { cents: "80", purpose: "a taxi" } });
  const seen = await call.request();
  await call.act("AMEND", { cents: "800" });
  expect(await it.first.approve(seen, "Fine.")).toMatchObject({
    status: 409,
    body: { reason: "stale", request: { title: "Pay $800.00 for a taxi" } },
  });
  const [entry] = await it.decisions(seen.runId);
  expect(entry).toMatchObject({
    input: { digest: seen.digest, note: "Fine." },
    verdict: { reason: "stale" },
  });
  expect([entry.input.shown, call.run.snapshot.context.first]).toEqual([undefined, ""]);
});

test("a guard's refusal comes with its reason, and leaves the request to someone else", async () => {
  const it = await office();
  const { request } = (await it.first.approve(await claim(it))).body;
  expect(await it.first.approve(request)).toMatchObject({
    status: 422,
    body: { reason: "guard_refused", error: "first has approved a taxi already. It needs someone else." },
  });
  expect((await it.second.approve(request)).body.state).toBe("paid");
});

test("a repeated decision applies once and says so, at any node and even at the same moment", async () => {
  const it = await office();
  const other = await node(expenses, { db: it.db });
  const request = await claim(it);
  const answers = await Promise.all(
    [it.first, it.first, it.first.at(other)].map((who) => who.approve(request, "Fine.")),
  );
  expect(answers.map(({ status, body }) => `${status} ${body.repeated}`).sort()).toEqual([
    "200 false",
    "200 true",
    "200 true",
  ]);

  const before = await it.decisions(request.runId);
  expect(await it.first.approve(request, "Other words.")).toMatchObject({
    status: 200,
    body: { repeated: true, note: "Fine.", state: "waiting" },
  });
  expect(await it.decisions(request.runId)).toEqual(before);
  expect(before.filter(({ verdict }) => verdict.accepted)).toHaveLength(1);
  expect(await it.first.deny(request)).toMatchObject({
    status: 409,
    body: { error: "first has approved this request already." },
  });
});

test("a repeat that comes while the first is being stored is known for a repeat", async () => {
  const it = await office();
  const { runId, digest } = await claim(it);
  const deny = (run) =>
    decide(run, { name: "first", permissions: ["approve"] }, { decision: "denied", digest, note: "" });
  const outcomes = await it.runtime.use(runId, (run) => Promise.all([deny(run), deny(run)]));
  expect(outcomes).toMatchObject([{ repeated: false }, { repeated: true }]);
});

test("of two operators who race on two nodes, one decides, and the other is told who did", async () => {
  const it = await office();
  const other = await node(expenses, { db: it.db });
  for (let round = 0; round < 10; round++) {
    const request = await claim(it);
    const answers = await Promise.all([it.first.approve(request), it.second.at(other).deny(request)]);
    const [won, lost] = answers.sort((a, b) => a.status - b.status);
    expect([won.status, lost.status]).toEqual([200, 409]);
    expect(lost.body.error).toBe(`${won.body.operator} has ${won.body.decision} this request already.`);
    expect(await it.decisions(request.runId)).toMatchObject([
      { input: { operator: won.body.operator }, verdict: { accepted: true } },
      { input: { shown: { title: request.title } }, verdict: { reason: "stale" } },
    ]);
  }
});

test.each([
  [-1, 200, "denied"],
  [0, 409, "timedOut"],
])(
  "at %i ms from a deadline that no node has seen pass, a decision gets %i",
  async (offset, status, state) => {
    const it = await office();
    const request = await claim(it);
    await it.close();
    const later = await node(expenses, {
      db: it.db,
      clock: new FakeClock(it.clock.now() + 2 * DAY_MS + offset),
    });
    expect(await it.first.at(later).deny(request)).toMatchObject({ status, body: { state, request: null } });
    expect(await later.stateOf(request.runId)).toBe(state);
  },
);

test("a bad body or run is refused by name, and nothing is journalled", async () => {
  const it = await office();
  const { runId, digest } = await claim(it);
  for (const [body, error] of [
    [{}, /^digest must be/],
    [{ digest: digest.slice(0, 11) }, /first 12 characters/],
    [{ digest, note: "x".repeat(1001) }, /^note must be/],
    [{ digest, operator: "second" }, /takes no operator/],
    ["", /must be a JSON object/],
  ]) {
    expect(await it.first.send("POST", `/approvals/${runId}/approve`, body)).toEqual({
      status: 400,
      body: { error: expect.stringMatching(error) },
    });
  }
  expect(await it.decisions(runId)).toEqual([]);
  for (const id of ["nonsense", randomUUID()]) {
    expect((await it.first.approve({ runId: id, digest })).status).toBe(404);
    expect((await it.first.get(`/approvals/${id}`)).status).toBe(404);
  }
});

test("a decision whose digest was altered in the journal does not replay", async () => {
  const it = await node(expenses);
  const request = await claim(it);
  await (await it.operator("clerk")).deny(request);
  const divergence = async () => (await it.admin.get(`/runs/${request.runId}/replay`)).body.divergence;
  expect(await divergence()).toBeUndefined();
  await it.db.query("update ringfence_journal set input = replace(input::text, $1, 'other')::json", [
    request.digest,
  ]);
  expect(await divergence()).toMatchObject({ input: { kind: "decision" } });
});
