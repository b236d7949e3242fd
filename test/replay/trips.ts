import { randomUUID } from "node:crypto";

const envelope = (source, reason) => ({ id: randomUUID(), source, reason, correlationId: randomUUID() });

/** Drives one stored run of the trip flow, through `runtime`. */
export async function startTrip(
  runtime,
  { from = "+15555550142", to = "+15555550100", placed = false } = {},
) {
  const call = { carrier: "test", callId: randomUUID(), from, to };
  const started = await runtime.start(
    runtime.flows[0],
    call,
    placed ? { runId: randomUUID(), input: {} } : undefined,
  );
  started.release();
  return tripIn(runtime, started.run.id);
}

export function tripIn(runtime, id) {
  const send = async (source, reason, input) => {
    const sent = await runtime.use(id, (run) => run.record({ ...envelope(source, reason), ...input(run) }));
    await runtime.idle();
    return sent;
  };
  const act = (action, params, evidence) =>
    send("keypad", "The caller chose it.", ({ snapshot }) => ({
      kind: "action",
      action,
      params,
      evidence,
      turn: snapshot.turn,
    }));
  const { clock } = runtime.services;
  const trip = {
    id,
    send,
    act,
    stored: () => runtime.store.load(id),
    /** The quote's first attempt has no result, and its second comes a second later. */
    async choose(city = "rome", member = "m1") {
      await act("CHOOSE", { member, city });
      await clock.advance(1_000);
      await runtime.idle();
    },
    async agree() {
      const now = clock.now();
      await send("carrier", "It was played.", ({ view: { turn, readBack } }) => ({
        kind: "heard",
        turn,
        digest: readBack.digest,
        played: [{ text: readBack.text, startedAt: now - 2, endedAt: now - 1 }],
      }));
      await act("AGREE", {}, { via: "keypad", key: "1", beganAt: now, inReplyTo: "question" });
    },
    approve: () =>
      send("operator", "It was approved.", ({ snapshot }) => ({
        kind: "decision",
        decision: "approved",
        digest: snapshot.approval.digest,
        operator: "supervisor",
        note: "Within the budget.",
      })),
    hangUp: () => send("carrier", "The call ended.", () => ({ kind: "hangup", cause: "caller_hung_up" })),
    async book(city = "rome", member = "m1") {
      await trip.choose(city, member);
      await trip.agree();
      await trip.approve();
      await trip.hangUp();
      return trip;
    },
  };
  return trip;
}
