import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { PAUSE_WAIT_MS } from "../../src/call/drain.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { hasPeer } from "../../src/runtime/peers.ts";
import { RINGING_GRACE_MS } from "../../src/runtime/ringing.ts";
import { RECONNECT_GRACE_MS } from "../../src/runtime/streams.ts";
import { RING_MS, reception, ringing } from "../faults/reception.ts";
import { cluster } from "../support/cluster.ts";
import { CARRIERS, eventually } from "../support/rig.ts";

const BUSY = "The desk is busy.";

async function transferring(carrier, env) {
  const it = await cluster(reception, carrier, env);
  const call = await it.answered();
  await call.press("1");
  const leg = await ringing(it, call);
  if (carrier === "twilio") await call.phone.streamClosed;
  const [holder, other] = it.nodes;
  return { it, call, leg, holder, other };
}

const inputs = async (call) => (await call.journal()).map(({ input }) => input);

/** Each outcome and each hang-up in the journal, whether or not it was accepted. */
const endings = async (call) => (await inputs(call)).flatMap(({ outcome, cause }) => outcome ?? cause ?? []);

const rings = ({ carrier }) =>
  carrier.requests.filter((it) => /<Dial|\/transfer"/.test(JSON.stringify(it))).length;

/** Kills the holder, and waits until whatever the carrier has to say of that is journalled. */
async function crash({ it, call, holder }, carrier) {
  holder.crash();
  if (carrier === "telnyx") await eventually(async () => (await inputs(call)).at(-1).id === "lost:0");
  await it.server.calls.finished();
  await it.nodes[1].server.runtime.idle();
}

async function graceJob({ it, other }) {
  const [job] = await it.db.query("select data from ringfence_jobs.job");
  return other.server.recovery.handle(job.data);
}

/** The caller hears that the transfer failed, and nothing else, and can go on. */
async function expectBack(call, words = BUSY) {
  await call.playUntil(() => call.said().includes(words));
  await call.quiet();
  expect(call.said().slice(2)).toEqual([words]);
  await call.keyIn("9");
  await call.over();
}

async function expectBridged({ it, call, leg, other }) {
  await eventually(async () => (await endings(call)).length === 2);
  await it.server.calls.finished();
  await it.db.query("update ringfence_jobs.instance set heartbeat_on = now() - interval '1 hour'");
  for (const _ of [1, 2]) await other.server.recovery.sweep();
  expect([await endings(call), (await it.runs())[0].state]).toEqual([["answered", "transferred"], "bridged"]);
  expect(await it.db.query("select from ringfence_jobs.job")).toEqual([]);
  expect([call.phone.status, leg.status, call.phone.streams, rings(it)]).toEqual([
    "in-progress",
    "in-progress",
    1,
    1,
  ]);
  it.expectNoViolations();
}

describe.each(CARRIERS)("on %s", (carrier) => {
  describe("when a transfer's callbacks reach another node", () => {
    test("an answer is journalled once, and the holder lets go", async () => {
      const now = await transferring(carrier);
      now.it.steer(now.other);
      await now.leg.answer();
      await now.call.phone.streamClosed;
      await expectBridged(now);
      expect(now.holder.ends).toEqual(["transferred"]);
    });

    test.each(["holder", "other"])(
      "a busy line brings the caller back, with streams going to the %s",
      async (to) => {
        const now = await transferring(carrier);
        const { it, call, leg } = now;
        it.steer((head) => (head.startsWith("GET") ? now[to] : now.other));
        await leg.busy();
        await expectBack(call);
        expect([await endings(call), rings(it)]).toEqual([["busy", "flow_finished"], 1]);
        it.expectNoViolations();
      },
    );

    test("a caller who leaves is an outcome, and the desk stops ringing", async () => {
      const { it, call, leg, other } = await transferring(carrier);
      it.steer(other);
      await call.phone.hangUp();
      await call.over();
      await eventually(() => leg.status === "canceled");
      expect(await endings(call)).toEqual(["caller_gone", "caller_hung_up"]);
    });
  });

  describe("when the holder dies while it rings", () => {
    test("the run gets the answer, and the two are left talking", async () => {
      const now = await transferring(carrier);
      await crash(now, carrier);
      await now.leg.answer();
      await expectBridged(now);
    });

    test("the caller comes back from a busy line on the other node, which can ring again", async () => {
      const now = await transferring(carrier);
      const { it, call, leg } = now;
      await crash(now, carrier);
      await leg.busy();
      await call.playUntil(() => call.said().includes(BUSY));
      await call.quiet();
      expect([call.said().slice(2), rings(it)]).toEqual([[BUSY], 1]);
      await call.press("1");
      await (await ringing(it, call)).answer();
      await eventually(async () => (await endings(call)).length === 3);
      expect([await endings(call), call.phone.status]).toEqual([
        ["busy", "answered", "transferred"],
        "in-progress",
      ]);
      it.expectNoViolations();
    });

    test("and the answer is never told, the grace job asks the carrier and hangs up nobody", async () => {
      const now = await transferring(carrier);
      await crash(now, carrier);
      now.it.steer(() => undefined);
      await now.leg.answer();
      await expect(graceJob(now)).rejects.toThrow(/still be ringing/);
      await now.it.clock.advance(RING_MS + RINGING_GRACE_MS);
      await graceJob(now);
      await expectBridged(now);
    });

    test("and a miss is never told, the grace job brings the caller back", async () => {
      const now = await transferring(carrier);
      const { it, call, other } = now;
      await crash(now, carrier);
      // Twilio would end a call whose action cannot be fetched, so there the phone rings on past its limit.
      if (carrier === "twilio") now.leg.stop();
      it.steer((head) => (head.startsWith("GET") ? other : undefined));
      await it.clock.advance(RING_MS + RINGING_GRACE_MS);
      await expect(graceJob(now)).rejects.toThrow(/being brought back/);
      await eventually(() => call.phone.playing);
      it.steer(other);
      await expectBack(call, "Nobody picked up.");
      expect(await endings(call)).toEqual(["no_answer", "flow_finished"]);
    });

    test("a caller whose stream cannot come back is hung up by the grace job", async () => {
      const now = await transferring(carrier);
      const { it, call, leg, other } = now;
      await crash(now, carrier);
      // A stream that is never accepted, and never fails either.
      const silent = createServer((socket) => socket.on("error", () => {}).resume());
      await once(silent.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void silent.close());
      it.steer((head) => (head.startsWith("GET") ? silent.address() : other));
      await leg.busy();
      await expect(graceJob(now)).rejects.toThrow(/being brought back/);
      await it.clock.advance(RECONNECT_GRACE_MS);
      await graceJob(now);
      // The job that it has left, for the phone call.
      await graceJob(now);
      expect([await endings(call), call.phone.status]).toEqual([["busy", "stream_lost"], "completed"]);
    });
  });

  test("a holder that dies after the answer leaves the two talking, until one of them hangs up", async () => {
    const now = await transferring(carrier);
    now.holder.loseDatabase();
    now.it.steer(now.other);
    await now.leg.answer();
    now.holder.crash();
    await now.call.phone.streamClosed;
    await expectBridged(now);
    await now.leg.hangUp();
    await now.call.phone.ended;
    expect(await endings(now.call)).toEqual(["answered", "transferred"]);
  });

  test("a call that has come back from a transfer still survives its node", async () => {
    const { it, call, leg, holder } = await transferring(carrier);
    await leg.busy();
    await call.playUntil(() => call.said().includes(BUSY));
    await call.quiet();
    holder.crash();
    await call.playUntil(() => call.said().join().includes(STOCK_LINES.reconnected));
    await call.quiet();
    await call.keyIn("9");
    await call.over();
    expect([await endings(call), call.phone.streams]).toEqual([
      ["busy", "flow_finished"],
      carrier === "twilio" ? 3 : 2,
    ]);
    it.expectNoViolations();
  });

  test.each(["answer", "busy"])("a drain leaves a ringing transfer to the other node: %s", async (end) => {
    const now = await transferring(carrier, { DRAIN_SECONDS: "0" });
    const { it, call, leg, holder, other } = now;
    it.steer(other);
    const drained = holder.server.drain();
    await eventually(async () => {
      await it.clock.advance(PAUSE_WAIT_MS / 4);
      // A round trip, which the drain needs too before it starts to wait.
      await hasPeer(holder.server.runtime, "reception", 1);
      return holder.ends.length > 0;
    });
    await drained;
    await holder.stop();
    expect([holder.ends, leg.status]).toEqual([["handed_over"], "ringing"]);
    await leg[end]();
    await (end === "answer" ? expectBridged(now) : expectBack(call));
  });

  test("a stream that drops during the words before a transfer comes back, and the desk rings once", async () => {
    const it = await cluster(reception, carrier);
    const call = await it.answered();
    await call.press("1");
    await call.playUntil(() => call.phone.playedMs >= 500);
    it.steer(it.nodes[1]);
    call.phone.dropStream();
    await call.playUntil(() => rings(it) > 0 || (call.said().length > 2 && call.activity === "connecting"));
    const leg = await it.carrier.ringing();
    await leg.answer();
    await eventually(async () => (await endings(call)).length === 2);
    expect([await endings(call), rings(it), call.phone.status]).toEqual([
      ["answered", "transferred"],
      1,
      "in-progress",
    ]);
  });
});

test("on twilio, a node that gets the caller back before the outcome is journalled asks for it, and does not ring again", async () => {
  const now = await transferring("twilio");
  const { it, call, leg, other } = now;
  await crash(now, "twilio");
  const { calls } = other.server;
  calls.transferEnded = () => {
    delete calls.transferEnded;
    return Promise.reject(new Error("The database is away."));
  };
  await leg.busy();
  await expectBack(call);
  expect([await endings(call), rings(it)]).toEqual([["busy", "flow_finished"], 1]);
});

test("on telnyx, a node that is given a ringing call's stream waits for the outcome in silence", async () => {
  const now = await transferring("telnyx");
  const { it, call, leg, holder, other } = now;
  // As when it cannot read the run.
  other.server.calls.streamEnded = async () => "wanted";
  holder.crash();
  await eventually(async () => (await inputs(call)).at(-1).id.endsWith("@1"));
  await leg.busy();
  await expectBack(call);
  expect([await endings(call), rings(it), call.phone.streams]).toEqual([["busy", "flow_finished"], 1, 2]);
});
