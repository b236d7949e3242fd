import { defineFlow, text } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { act, hangUp, runtimes } from "../support/runtimes.ts";

const desk = (rest = {}) =>
  defineFlow({
    name: "desk",
    context: { who: "", last: null },
    identity: ({ who }) => who,
    limits: { ringBackMs: 60_000 },
    actions: { VERIFY: { params: { who: text() } }, NEXT: {}, END: {} },
    machine: {
      initial: "a",
      on: {
        VERIFY: { actions: assign({ who: ({ event }) => event.who }) },
        END: ".over",
        "call.rang_back": {
          actions: assign({ last: ({ event }) => [event.runId, event.state, event.context.who] }),
        },
      },
      states: { a: { on: { NEXT: "b" } }, b: {}, over: { type: "final" } },
    },
    ...rest,
  });

async function call(node, ...turns) {
  await node.clock.advance(1);
  const { run } = await node.start({ from: "+15555550100" });
  for (const turn of turns)
    await (/^[A-Z]+$/.test(turn) ? act(run, turn) : act(run, "VERIFY", { who: turn }));
  await hangUp(run);
  return run;
}

const told = (run) => run.snapshot.context.last;

test("a caller who is verified again is told of their last call, and nobody else is", async () => {
  const node = (await runtimes(desk())).node();
  const first = await call(node, "ada", "NEXT");
  expect([told(await call(node)), told(await call(node, "bob"))]).toEqual([null, null]);
  expect(told(await call(node, "ada"))).toEqual([first.id, "b", "ada"]);
});

test.each([
  ["reached its end, although the one before did not", [["ada"], ["ada", "END"]], 0],
  ["went on as someone else", [["ada", "bob"]], 0],
  ["is too long ago", [["ada"]], 60_000],
])("nothing is told of a call that %s", async (_, calls, ms) => {
  const node = (await runtimes(desk())).node();
  for (const turns of calls) await call(node, ...turns);
  await node.pass(ms);
  expect(told(await call(node, "ada"))).toBe(null);
});

test.each([
  ["is told in the new version's terms", { 1: () => ({ state: "a" }) }, "a"],
  ["is not told without an upgrade", {}, undefined],
  ["is not told if the upgrade throws", { 1: () => JSON.parse("") }, undefined],
])("a call on an older version %s, and stays as it is", async (_, upgrades, state) => {
  const all = await runtimes(desk());
  const first = await call(all.node(), "ada", "NEXT");
  const second = await call(all.node(desk({ version: 2, upgrades })), "ada");
  expect([second.snapshot.context.who, told(second)?.[1]]).toEqual(["ada", state]);
  expect(await all.stored(first)).toMatchObject({ flowVersion: 1, state: "b" });
});

test("a flow that takes call.rang_back needs an identity", () => {
  expect(() => desk({ identity: undefined })).toThrow(/needs an identity function/);
});
