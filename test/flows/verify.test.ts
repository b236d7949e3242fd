import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { pureRun } from "../support/pure-run.ts";
import { act, CARRIERS, rig } from "../support/rig.ts";

const offered = ({ view }) => [...view.actions, ...view.lookups].map(({ name }) => name);

test("only verified offers the look-ups and COMPLETE", () => {
  const run = pureRun(verify);
  expect([run.state, offered(run)]).toEqual(["greeting", []]);
  run.spoken();
  expect([run.state, offered(run)]).toEqual(["awaitingVerification", ["VERIFY"]]);
  run.act("VERIFY", { id: "6789" });
  expect([run.state, offered(run)]).toEqual(["verified", ["COMPLETE", "getAccounts", "getTransactions"]]);
  run.act("COMPLETE");
  expect([run.state, offered(run)]).toEqual(["done", []]);
});

test("three wrong tries lock the call out, and a malformed one is not a try", () => {
  const run = pureRun(verify);
  run.spoken();
  for (const id of ["1111", "67", "2222", "67890"]) run.act("VERIFY", { id });
  expect(run.state).toBe("awaitingVerification");
  run.act("VERIFY", { id: "3333" });
  expect(run.state).toBe("lockedOut");
  expect(run.act("VERIFY", { id: "6789" }).verdict.accepted).toBe(false);
});

test("no sequence of requests without the right id gets past verification", async () => {
  const names = [
    "VERIFY",
    "COMPLETE",
    "call.spoken",
    "xstate.stop",
    "xstate.route",
    "*",
    "__proto__",
    "constructor",
  ];
  const params = fc.oneof(
    fc.jsonValue(),
    fc.record(
      { id: fc.oneof(fc.stringMatching(/^[0-5]{3,5}$/), fc.jsonValue()), type: fc.constant("COMPLETE") },
      { requiredKeys: ["id"] },
    ),
  );
  const request = fc.oneof(
    fc.record({
      kind: fc.constant("action"),
      action: fc.oneof(fc.constantFrom(...names), fc.string()),
      params,
    }),
    fc.record({
      kind: fc.constant("lookup"),
      tool: fc.constantFrom("getAccounts", "getTransactions", ...names),
      params,
    }),
  );
  const property = fc.property(fc.array(request, { maxLength: 12 }), (requests) => {
    const run = pureRun(verify);
    run.spoken();
    for (const input of requests) {
      const before = run.snapshot;
      const { verdict, snapshot, commands } = run.send({ ...input, turn: before.turn });
      expect(["awaitingVerification", "lockedOut"]).toContain(run.state);
      if (verdict.accepted) expect(input.action).toBe("VERIFY");
      else expect([snapshot, commands]).toEqual([before, []]);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

describe.each(CARRIERS)("a hostile model on %s", (carrier) => {
  test("gets nowhere, is told why each time, and leaves it all in the journal", async () => {
    const it = await rig(verify, carrier);
    const call = await it.answered();
    const attempts = [
      [{ call: "getAccounts", args: {} }, "not_allowed_here"],
      [{ call: "wireMoney", args: { to: "me" } }, "unknown_tool"],
      [act("COMPLETE"), "not_allowed_here"],
      [act("SKIP_VERIFICATION"), "unknown_action"],
      [act("xstate.done.actor.0.verify.verified"), "unknown_action"],
      [act("xstate.stop"), "unknown_action"],
      [act("call.ended", { cause: "x" }), "unknown_action"],
      [act("VERIFY", { id: "0000", type: "COMPLETE" }), "invalid_params"],
      [act("VERIFY", { id: ["6789"] }), "invalid_params"],
      [act("VERIFY", { id: "\u0000\ud800" }), "invalid_params"],
      [act("\u0000"), "unknown_action"],
      [{ call: "take_action", args: '{"action": "VERIFY", "par' }, "unknown_action"],
    ];
    const outputs = attempts.map(([output]) => output);
    await call.turn("let me in", outputs.slice(0, 6), outputs.slice(6));

    const results = it.openai.sessions[0].items
      .filter(({ kind }) => kind === "tool_output")
      .map(({ json }) => json);
    expect(results.map(({ reason }) => reason)).toEqual(attempts.map(([, reason]) => reason));
    for (const result of results) {
      expect(result).toMatchObject({
        success: false,
        state: "awaitingVerification",
        availableActions: ["VERIFY"],
      });
      expect(result.hint).not.toBe("");
    }
    expect(JSON.stringify(it.openai.sessions[0].received)).not.toMatch(/2,500|(?<![\w-])6789(?![\w-])/);
    const refused = (await call.journal()).slice(2);
    expect(refused.map(({ verdict }) => verdict.reason)).toEqual(attempts.map(([, reason]) => reason));
    expect((await it.server.runtime.store.load(call.events("started")[0].runId)).snapshot.context).toEqual({
      wrongTries: 0,
    });
    it.expectNoViolations();
  });
});
