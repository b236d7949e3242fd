import { createTool } from "@mastra/core/tools";
import { defineFlow, digits, effect, lookup, secret } from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { assign } from "xstate";
import { z } from "zod";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { liveRun } from "../support/live-run.ts";

function flowWith({ work = () => "ok", tools = {}, params = {} } = {}) {
  return defineFlow({
    name: "test",
    context: { owner: "ada", hidden: "classified", given: null },
    actions: { GO: { params } },
    effects: { work: effect(work, { timeoutMs: 5_000, retry: { attempts: 1 } }) },
    tools,
    machine: {
      initial: "idle",
      states: {
        idle: {
          meta: { reveal: ["owner"], tools: Object.keys(tools) },
          on: { GO: { target: "working", actions: assign({ given: ({ event }) => event.pin ?? null }) } },
        },
        working: {
          invoke: { src: "work", input: ({ context }) => context.given, onDone: "resting", onError: "idle" },
        },
        resting: { after: { 60000: "idle" } },
      },
    },
  });
}

/** Sent past the membrane, which would wait for the effect. */
const GO = {
  kind: "action",
  action: "GO",
  params: {},
  turn: 1,
  id: "go",
  source: "model",
  reason: "",
  correlationId: "",
};

describe("a run", () => {
  test("journals a step before its effect starts, and ties what follows to the turn that caused it", async () => {
    let journalledFirst = [];
    const work = async (_, { db }) => {
      journalledFirst = await db.query("select state_after from ringfence_journal where seq = 2");
    };
    const it = await liveRun(flowWith({ work }));
    const startedAt = it.clock.now();
    const result = await it.tool("take_action", { action: "GO", reason: "They asked." }, { id: "x" });
    expect([result.success, result.state, journalledFirst]).toEqual([
      true,
      "resting",
      [{ state_after: "working" }],
    ]);

    await it.clock.advance(60_000);
    await it.runtime.idle();
    const rows = (await it.journal())
      .slice(1)
      .map(({ input, stateBefore, stateAfter }) => [
        input.source,
        input.reason,
        input.at - startedAt,
        input.correlationId,
        stateBefore,
        stateAfter,
      ]);
    expect(rows).toEqual([
      ["model", "They asked.", 0, "turn-of-x", "idle", "working"],
      ["effect", "work returned.", 0, "turn-of-x", "working", "resting"],
      ["timer", "Its delay passed.", 60_000, "turn-of-x", "resting", "idle"],
    ]);
  });

  test("applies a repeated input once, and answers it the same", async () => {
    const work = vi.fn();
    const it = await liveRun(flowWith({ work }));
    const results = await Promise.all([1, 2].map(() => it.act("GO", {}, { id: "same", turn: 1 })));
    expect(results.map(({ success }) => success)).toEqual([true, true]);
    expect(work).toHaveBeenCalledTimes(1);
  });

  test("finds out that a step was stored when its acknowledgement is lost, and runs its effect once", async () => {
    const work = vi.fn();
    const it = await liveRun(flowWith({ work }));
    const { store } = it.runtime;
    const append = store.append.bind(store);
    vi.spyOn(store, "append").mockImplementationOnce((...args) =>
      append(...args).then(() => Promise.reject(new Error("Connection lost"))),
    );
    expect(await it.act("GO")).toMatchObject({ success: true });
    await it.runtime.idle();
    expect(work).toHaveBeenCalledTimes(1);
    expect(it.run.view.state).toBe("resting");
  });

  test("keeps an effect's result until the database takes it", async () => {
    const work = Promise.withResolvers();
    const it = await liveRun(flowWith({ work: () => work.promise }));
    await it.run.send(GO);
    for (const method of ["append", "load"]) {
      vi.spyOn(it.runtime.store, method)
        .mockRejectedValueOnce(new Error("Away"))
        .mockRejectedValueOnce(new Error("Away"));
    }
    work.resolve();
    await it.clock.advance(600);
    await it.runtime.idle();
    expect(it.run.view.state).toBe("resting");
  });

  test("is parked when an effect's last attempt runs out of time, and journals its late result", async () => {
    const work = Promise.withResolvers();
    let signal: AbortSignal;
    const it = await liveRun(
      flowWith({
        work: (_, scope) => {
          signal = scope.signal;
          return work.promise;
        },
      }),
    );
    await it.run.send(GO);
    await it.clock.advance(5_000);
    work.resolve("paid");
    await it.runtime.idle();
    expect([it.run.snapshot.status, signal.aborted]).toEqual(["parked", true]);
    expect((await it.journal()).at(-1)).toMatchObject({
      verdict: { reason: "late" },
      input: { outcome: { output: "paid" } },
    });
  });

  test("lets only an effect see a secret, wherever the model puts it", async () => {
    const work = vi.fn((pin, { open }) => Promise.reject(new Error(`${open(pin)} is wrong`)));
    const it = await liveRun(flowWith({ work, params: { pin: secret(digits(8), { spoken: true }) } }));
    const pin = "86427531";
    await it.tool("take_action", { action: "GO", params: { pin }, reason: `They said ${pin}, eight six` });
    await it.act("GO", { note: pin });
    await it.act("OTHER", { pin });
    await it.act("GO", { pin: `${pin}0` });
    await it.act("GO", { pin: { secret: pin } });
    await it.act("GO", pin);
    await it.tool("checkPin", { pin });

    expect(work).toHaveBeenCalledTimes(1);
    const stored = JSON.stringify([
      await it.db.query("select * from ringfence_journal, ringfence_runs"),
      it.logged,
    ]);
    expect(stored).toContain("[secret] is wrong");
    expect(stored).toContain("They said ########, # #");
    expect(stored).not.toContain(pin);
  });
});

describe("the membrane", () => {
  test("shows a model the revealed context and nothing else", async () => {
    const it = await liveRun(flowWith());
    const state = await it.tool("get_current_state");
    expect(state).toMatchObject({ state: "idle", availableActions: ["GO"] });
    expect(state.context).toEqual({ owner: "ada" });
    expect(JSON.stringify(briefingOf(it.run.view))).not.toContain("classified");
  });

  test.each([
    ["throws", () => Promise.reject(new Error("password=hunter2"))],
    ["writes", (_, { db }) => db.query("delete from ringfence_journal")],
    ["returns too much", () => "x".repeat(40_000)],
  ])("answers for a look-up that %s, without passing the error on", async (_, run) => {
    const it = await liveRun(flowWith({ tools: { find: lookup({ description: "", run }) } }));
    const result = await it.tool("find");
    expect(result).toMatchObject({ success: false, reason: "unavailable" });
    expect(JSON.stringify(result)).not.toContain("hunter2");
    expect(await it.journal()).toHaveLength(2);
  });

  test("answers for a look-up that never settles", async () => {
    const started = Promise.withResolvers();
    const run = () => new Promise(() => started.resolve());
    const it = await liveRun(flowWith({ tools: { find: lookup({ description: "", run }) } }));
    const result = it.tool("find");
    await started.promise;
    await it.clock.advance(5_000);
    expect((await result).reason).toBe("unavailable");
  });

  test("takes a Mastra tool as a look-up", async () => {
    const greet = createTool({
      id: "greet",
      description: "Greets",
      inputSchema: z.object({ word: z.string() }),
      execute: async ({ word }, { requestContext }) => `${word}, ${requestContext.get("context").owner}`,
    });
    const it = await liveRun(flowWith({ tools: { greet } }));
    expect(briefingOf(it.run.view).tools.at(-1).parameters).toMatchObject({
      type: "object",
      required: ["word"],
    });
    expect((await it.tool("greet", { word: "Hello" })).result).toBe("Hello, ada");
    expect(await it.tool("greet", { word: 1 })).toMatchObject({ success: false, reason: "invalid_params" });
  });
});
