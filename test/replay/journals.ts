import { defineFlow } from "ringfence";
import { retake } from "../../src/core/replay.ts";
import { viewOf } from "../../src/core/view.ts";
import { trip } from "../fixtures/format-2/trip.ts";

/** The trip flow, after `change` has edited its definition. */
export function changedTrip(change = (_states, _definition) => {}, version = 1) {
  const definition = trip(version);
  change(definition.machine.states, definition);
  return defineFlow(definition);
}

/** The journal of a trip that is approved and booked, with no I/O. `newer` takes it over while it waits. */
export function bookedTrip(first = changedTrip(), newer = undefined) {
  const entries = [];
  let [flow, snapshot] = [first, undefined];
  const send = (input) => {
    const seq = entries.length + 1;
    const envelope = { id: `i${seq}`, at: seq * 1000, source: "keypad", reason: "", correlationId: "c" };
    const taken = retake(flow, snapshot, { seq, input: { ...envelope, ...input } });
    snapshot = taken.snapshot;
    entries.push(JSON.parse(JSON.stringify(taken.entry)));
  };
  const act = (action, params, evidence) =>
    send({ kind: "action", action, params, turn: snapshot.turn, evidence });
  const finish = (output) =>
    send({ kind: "effect", key: Object.keys(snapshot.effects)[0], outcome: { status: "done", output } });

  send({ kind: "start" });
  act("CHOOSE", { member: "m1", city: "rome" });
  finish({ cents: 42_000 });
  const { text, digest } = viewOf(flow, snapshot).readBack;
  send({ kind: "heard", turn: snapshot.turn, digest, played: [{ text, startedAt: 1, endedAt: 2 }] });
  act("AGREE", {}, { via: "keypad", key: "1", beganAt: 3, inReplyTo: "question" });
  if (newer) {
    flow = newer;
    send({ kind: "upgrade", from: first.version, to: newer.version, before: snapshot });
  }
  const decision = { decision: "approved", operator: "supervisor", note: "" };
  send({ kind: "decision", digest: snapshot.approval.digest, ...decision });
  finish("F1");
  finish("H1");
  return { run: { flow: "trip", flowVersion: flow.version, seq: entries.length, snapshot }, entries };
}
