import { defineFlow, digits, secret } from "ringfence";
import { expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { CONFIRM_LIMIT_MS } from "../../src/voice/openai/realtime-model.ts";
import { act, eventually, rig, tone } from "../support/rig.ts";

async function expectLocalTakeover(call, problem) {
  await eventually(() => call.events("voice").at(-1)?.name === "local");
  await call.quiet();
  expect(call.events("voice").at(-1).problem).toMatch(problem);
  expect(call.said().at(-1)).toBe("Please say or key in your four-digit ID.");
  await call.keyIn("6789#");
  expect(call.state).toBe("verified");
}

test("a rejected session is never carried on with: the local engine takes the call", async () => {
  const it = await rig(verify);
  it.openai.faults.rejectUpdates = true;
  await expectLocalTakeover(await it.dial(), /OpenAI refused the session/);
  expect(it.openai.sessions[0].responses).toEqual([]);
});

test("a wrong key is named, and the call is still answered", async () => {
  const it = await rig(verify, "twilio", { OPENAI_API_KEY: "sk-wrong" });
  await expectLocalTakeover(await it.dial(), /401.*Check OPENAI_API_KEY/);
  expect(it.logged.join()).not.toContain("sk-wrong");
});

test("a model that opens and then says nothing is given up on", async () => {
  const it = await rig(verify);
  it.openai.faults.silent = true;
  const call = await it.dial();
  await it.openai.session();
  await it.clock.advance(CONFIRM_LIMIT_MS + 200);
  await expectLocalTakeover(call, /took more than 5 s/);
});

test("a socket that drops in mid-call is replaced in the same state", async () => {
  const it = await rig(verify);
  const call = await it.answered();
  it.openai.sessions[0].drop();
  await expectLocalTakeover(call, /OpenAI closed the socket/);
});

test("a failed response is not left as dead air", async () => {
  const it = await rig(verify);
  const call = await it.answered();
  await call.speak("hello", [{ fail: "rate_limit_exceeded" }]);
  await expectLocalTakeover(call, /rate_limit_exceeded/);
});

test.each([500, "cut"])(
  "when OpenAI speech fails (%s), the local voice says the exact words",
  async (fault) => {
    const it = await rig(verify);
    const call = await it.answered();
    it.openai.faults.speech = fault;
    const before = call.phone.playedMs;
    await call.keyIn("6789#");
    expect(call.said()).toContain("Thank you, you are verified.");
    expect(call.phone.playedMs - before).toBeGreaterThan(1_500);
    expect(it.logged.join()).toContain("the local voice speaks instead");
  },
);

test("when the journal cannot be written, the model is told so and the state stays", async () => {
  const it = await rig(verify);
  const call = await it.answered();
  await it.db.query("alter table ringfence_journal add constraint broken check (false) not valid");
  await call.turn("six seven eight nine", [act("VERIFY", { id: "6789" })]);
  expect(call.events("tool")).toMatchObject([{ accepted: false, reason: "unavailable" }]);
  expect(call.state).toBe("awaitingVerification");

  await it.db.query("alter table ringfence_journal drop constraint broken");
  await call.turn("six seven eight nine", [act("VERIFY", { id: "6789" })]);
  expect(call.state).toBe("verified");
});

test("when no run can be stored, the caller hears an apology and the call ends", async () => {
  const it = await rig(verify);
  await it.db.query("alter table ringfence_runs add constraint broken check (false)");
  const call = await it.dial();
  await call.over();
  expect(call.said()).toEqual([expect.stringMatching(/^Sorry, something went wrong/)]);
  expect(call.phone.playedMs).toBeGreaterThan(0);
  expect(it.server.calls.count).toBe(0);
});

test("while a secret is keyed in, the model gets no audio and cannot send the action", async () => {
  const flow = defineFlow({
    name: "card",
    actions: { PIN: { params: { pin: secret(digits(4)) } } },
    machine: { initial: "asking", states: { asking: { on: { PIN: "given" } }, given: {} } },
  });
  const it = await rig(flow);
  it.script.push([act("PIN", { pin: "8642" })]);
  const call = await it.answered();
  await call.play(tone(400));
  const [session] = it.openai.sessions;
  expect(session.config.tools.map(({ name }) => name)).toEqual(["get_current_state"]);
  expect(call.events("tool")).toMatchObject([{ accepted: false, reason: "not_allowed_here" }]);
  expect(session.inputAudio()).toHaveLength(0);

  await call.keyIn("8642#");
  expect(call.state).toBe("given");
  expect(JSON.stringify([await call.journal(), call.events("tool"), session.received])).not.toMatch(
    /(?<![\w-])8642(?![\w-])/,
  );
});
