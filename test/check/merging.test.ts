import * as fc from "fast-check";
import { defineFlow, effect } from "ringfence";
import { expect, test } from "vitest";
import { assign, enqueueActions } from "xstate";
import { reachedBy } from "../../src/check/lints.ts";
import { beginCall, openEffects, play } from "../../src/check/moves.ts";
import { searchNow } from "../../src/check/search.ts";
import { pathTo } from "../../src/check/visit.ts";
import { openingOf } from "../../src/check/world.ts";
import { amendment } from "../../src/core/amendment.ts";
import { InvariantError } from "../../src/core/uphold.ts";

const STATES = ["p", "q", "r", "s"];
const ACTIONS = ["A", "B", "C"];
const field = fc.constantFrom("x", "y", "z");
const small = fc.nat(2);
const state = fc.constantFrom(...STATES);

const condition = fc.tuple(field, small, field, small, fc.boolean()).map(
  ([a, is, b, isNot, both]) =>
    ({ context }) =>
      context[a] !== is || (both && context[b] !== isNot),
);

const change = fc
  .tuple(field, field, small, fc.nat(4))
  .map(
    ([to, from, by, style]) =>
      [
        assign({ [to]: by }),
        assign({ [to]: ({ context }) => (context[from] + by) % 3 }),
        assign(({ context }) => (context[from] === by ? { [to]: (context[to] + 1) % 3 } : {})),
        enqueueActions(({ context, enqueue }) => enqueue.assign({ [to]: context[from] })),
        assign({ [to]: amendment(to, (held, { context }) => (held + context[from] * by + 1) % 3) }),
      ][style],
  );

const transition = fc.record(
  { guard: condition, target: state, actions: fc.array(change, { maxLength: 2 }) },
  { requiredKeys: ["actions"] },
);

const machines = fc.record({
  on: fc.array(fc.array(fc.array(transition, { maxLength: 2 }), { minLength: 3, maxLength: 3 }), {
    minLength: 2,
    maxLength: 2,
  }),
  ends: fc.array(fc.tuple(transition, state), { minLength: 2, maxLength: 2 }),
  passing: fc.tuple(condition, change, change),
  rule: fc.record({ in: fc.constantFrom(...STATES.slice(1)), requires: condition }),
});

/** `p` and `q` take actions, `r` invokes an effect, and `s` is only passed through. */
function flowOf({ on, ends, passing: [guard, entry, after], rule }) {
  const asking = (lists) => ({ on: Object.fromEntries(ACTIONS.map((name, at) => [name, lists[at]])) });
  const [onDone, onError] = ends.map(([first, target]) => [{ target, ...first }, { target }]);
  return defineFlow({
    name: "random",
    context: { x: 0, y: 1, z: 2 },
    actions: Object.fromEntries(ACTIONS.map((name) => [name, {}])),
    effects: { work: effect(() => null, { readOnly: true }) },
    invariants: [rule],
    machine: {
      initial: "p",
      states: {
        p: asking(on[0]),
        q: asking(on[1]),
        r: { invoke: { src: "work", input: ({ context }) => context.x, onDone, onError } },
        s: { entry, always: [{ guard, target: "p", actions: after }, { target: "q" }] },
      },
    },
  });
}

/** Breadth first, with every step taken and no two contexts merged. */
function plainSearch(flow) {
  const found = { transitions: new Set(), breach: undefined };
  const queue = [[beginCall(flow, openingOf(undefined)).snapshot, 0]];
  const seen = new Set();
  for (const [snapshot, depth] of queue) {
    const moves = [
      ...[...ACTIONS, "call.start_over"].map((action) => ({ kind: "act", action, params: {} })),
      ...openEffects(snapshot).flatMap(({ name }) => [
        { kind: "finish", effect: name, output: null },
        { kind: "fail", effect: name, error: "No." },
      ]),
    ];
    for (const move of moves) {
      const result = play(flow, snapshot, move);
      if (result.thrown instanceof InvariantError) found.breach ??= depth + 1;
      if (!result.verdict.accepted) continue;
      for (const { id } of result.moves.flatMap(({ taken }) => taken ?? [])) found.transitions.add(id);
      const { value, context, effects } = result.snapshot;
      const key = JSON.stringify([value, context, Object.values(effects).map(({ input }) => input)]);
      if (!seen.has(key)) queue.push([result.snapshot, depth + 1]);
      seen.add(key);
    }
  }
  return found;
}

test("merging runs and reusing steps loses no transition, and no shorter breach", async () => {
  const breaches = [];
  await fc.assert(
    fc.property(machines, (parts) => {
      const flow = flowOf(parts);
      const search = searchNow(flow);
      const breach = search.visits.find(({ problem }) => problem?.kind === "broken_invariant");

      expect({
        transitions: reachedBy(search).transitions,
        breach: breach && pathTo(breach).moves.length,
      }).toEqual(plainSearch(flow));
      breaches.push(breach && pathTo(breach).moves.length);
    }),
    { seed: Number(process.env.SEED ?? 6), numRuns: Number(process.env.RUNS ?? 150) },
  );
  expect(breaches).toContain(undefined);
  expect(breaches.filter((length) => length > 2).length).toBeGreaterThan(5);
});

test("a field matters to an invariant of a passing state, although the same step then overwrites it", () => {
  const flow = flowOf({
    on: [
      [[{ actions: assign({ x: 1 }) }], [{ target: "s" }], []],
      [[], [], []],
    ],
    ends: [
      [{}, "p"],
      [{}, "p"],
    ],
    passing: [() => true, [], assign({ x: 0 })],
    rule: { in: "s", requires: ({ context }) => context.x !== 1 },
  });
  const breach = searchNow(flow).visits.find(({ problem }) => problem);

  expect(pathTo(breach).moves.map(({ action }) => action)).toEqual(["A", "B"]);
});
