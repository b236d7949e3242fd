import { defineFlow, digits, effect, say, secret } from "ringfence";
import { describe, expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { RECONNECT_GRACE_MS, transferFact } from "../../src/runtime/streams.ts";
import { chosen, never, shop } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { act, CARRIERS, eventually } from "../support/rig.ts";

/** The news of a lost stream can be overtaken by the next stream, and is then journalled as refused. */
const kinds = async (call) =>
  (await call.journal())
    .filter(({ input, verdict }) => input.kind !== "lost" || verdict.accepted)
    .map(({ input }) => input.kind);

async function resumed(call, times = 1) {
  await call.playUntil(
    () => call.said().filter((it) => it.includes(STOCK_LINES.reconnected)).length >= times,
  );
  await call.quiet();
}

function paying(pay) {
  return defineFlow({
    name: "paying",
    actions: { PAY: { key: "1" } },
    effects: { pay },
    machine: {
      initial: "asking",
      states: {
        asking: { meta: { say: "Pay?" }, on: { PAY: "paying" } },
        paying: { invoke: { src: "pay", onDone: { target: "paid", actions: say("Your reference is 42.") } } },
        paid: { meta: { say: "Anything else?" } },
      },
    },
  });
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("when its node is killed, a call goes on in the same state on another, and back again", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    it.nodes[0].crash();
    await resumed(call);
    expect([call.state, call.phone.streams]).toEqual(["chosen", 2]);
    expect(it.openai.sessions.at(-1).config.instructions).toContain('"item":"4711"');

    await it.addNode(shop());
    it.nodes[1].crash();
    await resumed(call, 2);
    await call.keyIn("1");
    await call.keyIn("9");
    await call.over();
    expect(await it.runs()).toMatchObject([{ status: "done" }]);
    const journal = await call.journal();
    expect(journal.filter(({ input }) => input.kind === "action").map(({ input }) => input.epoch)).toEqual([
      0, 2, 2,
    ]);
    expect(call.phone.endedBy).toBe("server");
    it.expectNoViolations();
  });

  test("an effect that died with its node is run again at once, under its key", async () => {
    const keys = [];
    const it = await cluster(paying(effect((_, { key }) => (keys.push(key) === 1 ? never : null))), carrier);
    const call = await it.answered();
    await call.press("1");
    await eventually(() => keys.length === 1);
    it.nodes[0].crash();
    await call.playUntil(() => call.state === "paid" && call.activity === "listening");
    expect(keys).toEqual([keys[0], keys[0]]);
    expect(call.said().join(" ")).toContain("Your reference is 42.");
  });

  test("an effect that is pausing before its next attempt keeps its pause", async () => {
    const busy = () => Promise.reject(new Error("Busy"));
    const it = await cluster(paying(effect(busy, { retry: { when: () => true, delayMs: 30_000 } })), carrier);
    const call = await it.answered();
    await call.press("1");
    await eventually(async () => (await kinds(call)).includes("retry"));
    it.nodes[0].crash();
    await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected));
    expect((await kinds(call)).filter((kind) => kind === "retry")).toHaveLength(1);
  });

  test("an effect that needs a secret is left to the node that has it, which may be alive", async () => {
    const charge = Promise.withResolvers();
    const flow = defineFlow({
      name: "card",
      actions: { PAY: { params: { card: secret(digits(4)) } } },
      effects: { pay: effect(({ card }, { open }) => open(card) && charge.promise, { timeoutMs: 60_000 }) },
      machine: {
        initial: "asking",
        states: {
          asking: { meta: { say: "Card?" }, on: { PAY: "paying" } },
          paying: { invoke: { src: "pay", input: ({ event }) => ({ card: event.card }), onDone: "paid" } },
          paid: { meta: { say: "Paid." } },
        },
      },
    });
    const it = await cluster(flow, carrier);
    const call = await it.answered();
    await call.press("4242#");
    await eventually(() => call.state === "paying");
    it.steer(it.nodes[1]);
    it.nodes[0].loseStreams();
    await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected));
    charge.resolve(null);
    await call.playUntil(() => call.said().includes("Paid."));
    expect(await kinds(call)).not.toContain("retry");
  });

  test("a result that was stored and not yet heard is told by the next node", async () => {
    const it = await cluster(paying(effect(() => null)), carrier);
    const call = await it.answered();
    await call.press("1");
    await eventually(() => call.state === "paid");
    const before = call.said().length;
    it.nodes[0].crash();
    await resumed(call);
    expect(call.said().slice(before).join(" ")).toMatch(
      /line dropped.*Your reference is 42\. Anything else\?/,
    );
  });

  test("terms that were heard on the old stream are read again, and only a yes after that counts", async () => {
    const it = await cluster(bank, carrier);
    const call = await it.answered();
    for (const keys of ["123456#", "4321#", "1", "40#", "1"]) await call.keyIn(keys);
    expect(call.state).toBe("signedIn.terms");
    it.nodes[0].crash();
    await resumed(call);
    expect((await kinds(call)).slice(-2)).toEqual(["attach", "heard"]);
    await call.keyIn("1");
    const states = call.events("state").map(({ state }) => state);
    expect(states.slice(-3)).toEqual(["signedIn.terms", "signedIn.transferring", "signedIn.transferred"]);
    expect(await it.db.query("select amount_cents from bank_transfers")).toEqual([{ amount_cents: 4_000 }]);
  });

  test("a node that does not know that its stream is gone learns that the call has moved, and leaves it up", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    it.steer(it.nodes[1]);
    it.nodes[0].loseStreams();
    await resumed(call);
    await eventually(() => it.nodes[0].ends.length > 0);
    await it.nodes[0].server.calls.finished();
    expect([it.nodes[0].ends, call.phone.status]).toEqual([["taken_over"], "in-progress"]);
  });

  test("a node that was cut off from everything can neither act for the call nor hang it up", async () => {
    const orders = [];
    const it = await cluster(shop({ order: (item) => orders.push(item) }), carrier);
    const call = await chosen(it);
    const [old] = it.nodes;
    const { run, release } = await old.server.runtime.take(call.events("started")[0].runId);
    it.steer(it.nodes[1]);
    old.loseDatabase();
    old.loseStreams();
    await resumed(call);
    await it.clock.advance(4_000);

    old.reachDatabase();
    old.muted = true;
    const envelope = { id: "late", source: "model", reason: "", correlationId: "" };
    const sent = run.send({ kind: "action", action: "ORDER", params: {}, turn: run.view.turn, ...envelope });
    await Promise.all([old.server.calls.close(), sent]);
    release();
    expect((await sent).verdict).toMatchObject({ accepted: false, reason: "superseded" });
    expect([orders, call.phone.status]).toEqual([[], "in-progress"]);

    await call.keyIn("9");
    await call.over();
    expect((await call.journal()).at(-1)).toMatchObject({
      input: { kind: "hangup" },
      verdict: { accepted: true },
    });
  });

  test("a copy of a live call's stream gets nothing from another node", async () => {
    const it = await cluster(shop(), carrier);
    const offer = await it.carrier.offer(it.address);
    const call = it.follow(await offer.connect());
    await call.quiet();
    it.steer(it.nodes[1]);
    const probe = await offer.probe();
    await probe.closed;
    it.steer(it.nodes[0]);
    expect([probe.frames, await kinds(call)]).toEqual([[], ["start"]]);
    await call.turn("item 4711", [act("CHOOSE", { item: "4711" })]);
    expect(call.state).toBe("chosen");
  });

  test("a run whose node died and whose stream never came back is ended by another node", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    const [dead, other] = it.nodes;
    it.steer(() => undefined);
    dead.crash();
    await it.db.query("update ringfence_jobs.instance set heartbeat_on = now() - interval '1 hour'");
    await other.server.recovery.sweep();
    await other.server.recovery.sweep();
    expect((await kinds(call)).at(-1)).toBe("lost");

    const [job] = await it.db.query("select data, start_after from ringfence_jobs.job");
    expect(job.start_after.getTime()).toBeGreaterThanOrEqual(it.clock.now() + RECONNECT_GRACE_MS);
    await other.server.recovery.handle(job.data);
    expect((await call.journal()).at(-1).input).toMatchObject({ kind: "hangup", cause: "stream_lost" });
    expect(await it.runs()).toMatchObject([{ status: "abandoned" }]);

    const [hangUp, ...others] = await it.db.query("select data from ringfence_jobs.job");
    expect(others).toEqual([]);
    other.loseCarrier();
    const failed = expect(other.server.recovery.handle(hangUp.data)).rejects.toThrow();
    let settled = false;
    void failed.finally(() => (settled = true));
    await eventually(() => it.clock.advance(500).then(() => settled));
    await failed;
    other.reachCarrier();
    await other.server.recovery.handle(hangUp.data);
    await call.phone.ended;
  });

  test("a node that is wrongly taken for dead claims its call again", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    const { runtime, recovery } = it.nodes[1].server;
    runtime.services.queue.liveNodes = async () => new Map();
    await recovery.sweep();
    await recovery.sweep();
    await resumed(call);
    expect((await kinds(call)).slice(-2)).toEqual(["lost", "attach"]);
    expect([call.phone.streams, await it.db.query("select from ringfence_jobs.job")]).toEqual([1, []]);
  });

  test("a newer version with no upgrade leaves the call to a node that has its version", async () => {
    const it = await cluster([shop(), shop({ version: 2 }), shop()], carrier);
    const call = await chosen(it);
    it.steer(() => it.nodes[it.nodes[1].ends.length === 0 ? 1 : 2]);
    it.nodes[0].crash();
    await resumed(call);
    expect(it.nodes[1].ends).toEqual(["handed_over"]);
    expect(await it.runs()).toMatchObject([{ flowVersion: 1, state: "chosen" }]);
  });

  test("a call that no node can take up is not passed round", async () => {
    const next = shop({ version: 2, upgrades: { 1: () => ({ state: "nowhere" }) } });
    const it = await cluster([shop(), next, next], carrier);
    const call = await chosen(it);
    it.nodes[0].loseDatabase();
    const { node } = it.nodes[0].server.runtime.services;
    await it.db.query("delete from ringfence_jobs.instance where name like $1", [`${node}%`]);
    it.steer(it.nodes[1]);
    it.nodes[0].crash();
    await call.over();
    expect([call.phone.streams, call.said().at(-1)]).toEqual([2, STOCK_LINES.broken]);
    expect(await it.runs()).toMatchObject([{ flowVersion: 1, state: "chosen" }]);
  });

  test("a stale node's word on a transfer does not shut out the true one", async () => {
    const it = await cluster(shop(), carrier);
    const call = await chosen(it);
    const { run, release } = await it.nodes[0].server.runtime.take(call.events("started")[0].runId);
    it.steer(it.nodes[1]);
    it.nodes[0].loseStreams();
    await resumed(call);
    await run.send(transferFact("k", "failed", ""));
    release();
    await it.nodes[1].server.runtime.use(run.id, (own) => own.record(transferFact("k", "busy", "")));
    expect((await call.journal()).slice(-2)).toMatchObject([
      { input: { outcome: "failed" }, verdict: { reason: "superseded" } },
      { input: { outcome: "busy" } },
    ]);
  });

  test("a newer version with an upgrade takes the live call over", async () => {
    const upgrades = { 1: ({ context }) => ({ context: { ...context, item: `0${context.item}` } }) };
    const it = await cluster([shop(), shop({ version: 2, upgrades })], carrier);
    const call = await chosen(it);
    it.nodes[0].crash();
    await resumed(call);
    expect(it.openai.sessions.at(-1).config.instructions).toContain('"item":"04711"');
    expect(await it.runs()).toMatchObject([{ flowVersion: 2, state: "chosen" }]);
  });
});
