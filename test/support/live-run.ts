import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { callTool, takeAction } from "../../src/membrane/membrane.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { migrate } from "../../src/store/migrate.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "./databases.ts";

export function capturedLog() {
  const lines = [];
  return { lines, log: pino({ level: "debug" }, { write: (line) => lines.push(line) }) };
}

/** The wait for an effect that a test has left open runs on the fake clock. */
export async function stopRuntime(runtime, clock) {
  const closed = runtime.close();
  await clock.advance(10_000);
  await closed;
}

/** What a model and a keypad can do to a run. */
export function driven(run) {
  const tool = async (name, args = {}, { id = randomUUID(), turn = run.view.turn } = {}) => {
    const call = { id, name, arguments: typeof args === "string" ? args : JSON.stringify(args) };
    return (await callTool(run, call, { turn, correlationId: `turn-of-${id}` })).output;
  };
  const keyIn = async (action, params, evidence) => {
    const request = { id: randomUUID(), source: "keypad", action, params, reason: "" };
    const origin = { turn: run.view.turn, correlationId: "keys", evidence: async () => evidence };
    return (await takeAction(run, request, origin)).output;
  };
  return {
    keyIn,
    /** Hears the required text, and presses 1. */
    async consent(action, [startedAt, endedAt, beganAt] = [0, 1, 2]) {
      const { turn, readBack } = run.view;
      const played = [{ text: readBack.text, startedAt, endedAt }];
      const envelope = { id: randomUUID(), source: "carrier", reason: "", correlationId: "heard" };
      await run.send({ kind: "heard", turn, digest: readBack.digest, played, ...envelope });
      return keyIn(action, {}, { via: "keypad", key: "1", beganAt, inReplyTo: "question" });
    },
    tool,
    act: (action, params, options) => tool("take_action", { action, params }, options),
  };
}

/** A run on a real database, driven through the membrane as a model would, with no call. */
export async function liveRun(flow, given, input) {
  const db = given ?? (await newDatabase());
  await migrate(db, flow);
  const clock = new FakeClock();
  const { log, lines } = capturedLog();
  const runtime = await Runtime.open(db, [flow], clock, log);
  const { run } = flow.calls
    ? await runtime.start(flow, { carrier: "test", callId: randomUUID(), from: "", to: "" })
    : await runtime.launch(flow, input);
  onTestFinished(() => stopRuntime(runtime, clock));
  return {
    ...driven(run),
    db,
    clock,
    runtime,
    run,
    logged: lines,
    journal: () => runtime.store.journal(run.id),
  };
}
